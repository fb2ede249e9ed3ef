from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, ReasonInput
from core.api.queries import Filter
from procurement.access import comparison as compared
from procurement.models import FlagDecision, Role
from procurement.rules.checklist import Checklist
from procurement.rules.flags import Flag, FlagState
from procurement.rules.gates import Outcome
from procurement.rules.outsourced_qa import QaVerdict
from procurement.selectors import offer_eligibility, red_flags
from procurement.services import flags


class FlagDecisionInput(ReasonInput):
    confirmed = serializers.BooleanField(help_text="False dismisses the flag.")
    revision = serializers.IntegerField(default=0, help_text="Of the decision that you replace.")


class FlagDecisionSerializer(serializers.ModelSerializer[FlagDecision]):
    class Meta:
        model = FlagDecision
        fields = ["confirmed", "reason", "grounds", "revision", "decided_by", "decided_at"]


class FlagLineSerializer(serializers.Serializer[red_flags.FlagLine]):
    flag = DocumentField(Flag)
    state = serializers.ChoiceField([state.value for state in FlagState])
    grounds = serializers.CharField(help_text="The answers that suggest it.")
    decision = FlagDecisionSerializer(allow_null=True)


class OfferStandingSerializer(serializers.Serializer[Any]):
    excluded = serializers.ListField(child=serializers.CharField(), source="standing.excluded")
    held = serializers.ListField(child=serializers.CharField(), source="standing.held")
    stale = serializers.ListField(child=serializers.CharField(), source="standing.stale")
    outcome = serializers.ChoiceField([each.value for each in Outcome], source="standing.outcome")
    checklist = DocumentField(Checklist)
    checklist_warns = serializers.BooleanField(source="checklist.warns")
    outsourced_qa = DocumentField(QaVerdict, allow_null=True)


class FlagFilter(Filter):
    state = serializers.ChoiceField([state.value for state in FlagState])

    def narrow(self, items: Any, wanted: dict[str, Any]) -> Any:
        return [line for line in items if not wanted or line.state == wanted["state"]]


class Flags(Endpoint):
    serializer_class = FlagLineSerializer
    query_class = FlagFilter

    @extend_schema(responses=FlagLineSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List every red flag that an offer could have, with its state."""
        return self.many(red_flags.flag_lines(compared.answered_offer(self.actor, offer_id)))


class Decision(Endpoint):
    serializer_class = FlagLineSerializer

    @extend_schema(request=FlagDecisionInput)
    def put(self, request: Request, offer_id: int, key: str) -> Response:
        """Confirm or dismiss a red flag."""
        offer = compared.answered_offer(self.actor, offer_id, Role.LEAD)
        compared.flag(offer, key)
        flags.decide(actor=self.actor, offer=offer, flag=key, **self.read(FlagDecisionInput))
        return self.one(compared.flag(offer, key))


class Standing(Endpoint):
    serializer_class = OfferStandingSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read what ends or holds an offer. Its checklist and the verdict on its QA come too."""
        offer = compared.answered_offer(self.actor, offer_id)
        return self.one(
            {
                "standing": offer_eligibility.eligibility(offer),
                "checklist": red_flags.checklist(offer),
                "outsourced_qa": red_flags.qa_verdict(offer),
            }
        )
