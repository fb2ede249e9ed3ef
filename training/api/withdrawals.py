from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, ReasonInput
from core.api.queries import by_id
from procurement import access as procurement_access
from procurement.models import Role
from training import access
from training.models import ConsentWithdrawal
from training.selectors import withdrawals
from training.services import withdrawals as services


class ConsentWithdrawalInput(serializers.Serializer[Any]):
    by = serializers.ChoiceField(ConsentWithdrawal.By.choices)
    name = serializers.CharField(required=False, help_text="Of the operator or the site.")
    delivery = by_id("The one that holds the listed episodes.", required=False)
    episodes = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The vendor's ids."
    )
    reason = serializers.CharField()


class ConsentWithdrawalSerializer(serializers.ModelSerializer[ConsentWithdrawal]):
    episodes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = ConsentWithdrawal
        fields = [
            *("id", "offer", "by", "name", "delivery", "episodes", "reason"),
            *("made_by", "made_at", "lifted_by", "lifted_at", "lifting_reason"),
        ]


class HoldingSetSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="set.pk")
    number = serializers.IntegerField(source="set.number")
    is_deleted = serializers.BooleanField()
    episode_indexes = serializers.ListField(child=serializers.IntegerField())


class ConsentWithdrawalDetailSerializer(ConsentWithdrawalSerializer):
    covered_episodes = serializers.IntegerField(help_text="With their copies.")
    training_sets = HoldingSetSerializer(many=True, help_text="Those that hold any of them.")
    training_runs = serializers.ListField(
        child=serializers.IntegerField(), help_text="The ids of those that may have used them."
    )

    class Meta(ConsentWithdrawalSerializer.Meta):
        fields = [
            *ConsentWithdrawalSerializer.Meta.fields,
            *("covered_episodes", "training_sets", "training_runs"),
        ]


def _detail(withdrawal: ConsentWithdrawal, status: int = 200) -> Response:
    vars(withdrawal).update(
        covered_episodes=withdrawals.episodes(withdrawal).count(),
        training_runs=[run.pk for run in withdrawals.runs(withdrawal)],
        training_sets=[
            {"set": each, "is_deleted": bool(each.deleted_at), "episode_indexes": indexes}
            for each, indexes in withdrawals.holding(withdrawal)
        ],
    )
    return Response(ConsentWithdrawalDetailSerializer(withdrawal).data, status=status)


class ConsentWithdrawals(Endpoint):
    serializer_class = ConsentWithdrawalSerializer

    @extend_schema(responses=ConsentWithdrawalSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List the withdrawals of consent for a vendor's episodes."""
        return self.many(procurement_access.offer(self.actor, offer_id).consent_withdrawals.all())

    @extend_schema(
        request=ConsentWithdrawalInput, responses={201: ConsentWithdrawalDetailSerializer}
    )
    def post(self, request: Request, offer_id: int) -> Response:
        """Keep an operator, a site or some episodes out of training sets."""
        offer = procurement_access.offer(self.actor, offer_id, Role.LEAD)
        body = self.read(ConsentWithdrawalInput)
        return _detail(services.withdraw(actor=self.actor, offer=offer, **body), 201)


class OneConsentWithdrawal(Endpoint):
    serializer_class = ConsentWithdrawalDetailSerializer

    def get(self, request: Request, withdrawal_id: int) -> Response:
        """Read a withdrawal of consent, with the training sets that hold its episodes."""
        return _detail(access.withdrawal(self.actor, withdrawal_id))


class Lifting(Endpoint):
    serializer_class = ConsentWithdrawalDetailSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, withdrawal_id: int) -> Response:
        """Lift a withdrawal of consent."""
        found = access.withdrawal(self.actor, withdrawal_id, Role.LEAD)
        return _detail(services.lift(actor=self.actor, withdrawal=found, **self.read(ReasonInput)))
