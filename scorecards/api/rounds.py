from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from core.api.queries import Filter, Has, by_id
from procurement.access import colleague
from procurement.access import purchase as any_purchase
from procurement.models import Declaration, Role
from scorecards import access
from scorecards.api.fields import IdField, ids, related_ids
from scorecards.models import RoundChange
from scorecards.selectors import round_status
from scorecards.services import changes, declarations, rounds


class InterestInput(serializers.Serializer[Any]):
    offer = serializers.IntegerField()
    conflict = serializers.CharField(default="", allow_blank=True, help_text="Blank for none.")


class DeclarationInput(serializers.Serializer[Any]):
    declarations = InterestInput(many=True, allow_empty=False)


class ScoringRoundInput(serializers.Serializer[Any]):
    offers = ids()
    scorers = ids()


class RoundChangeInput(serializers.Serializer[Any]):
    offers = ids()
    reason = serializers.CharField()
    scorer = serializers.IntegerField(
        default=None, help_text="Who leaves. Without it, the offers are dropped."
    )
    replacement = serializers.IntegerField(default=None)


class RoundChangeDecisionInput(serializers.Serializer[Any]):
    confirm = serializers.BooleanField()


class DeclarationSerializer(serializers.ModelSerializer[Declaration]):
    class Meta:
        model = Declaration
        fields = ["offer", "person", "conflict", "declared_at"]


class RoundChangeSerializer(serializers.ModelSerializer[RoundChange]):
    class Meta:
        model = RoundChange
        fields = [
            "id",
            "summary",
            "offers",
            "scorer",
            "replacement",
            "reason",
            "state",
            "asked_by",
            "decided_by",
            "lapse_cause",
        ]


class SeatSerializer(serializers.Serializer[round_status.ScorerStatus]):
    scorer = IdField()
    offers = related_ids()
    submitted = serializers.BooleanField()
    recused = related_ids()
    deputies = related_ids()


class ScoringRoundSerializer(serializers.Serializer[round_status.RoundStatus]):
    id = IdField(source="round")
    number = serializers.IntegerField(source="round.number")
    opened_at = serializers.DateTimeField(source="round.opened_at", allow_null=True)
    offers = related_ids()
    scorers = SeatSerializer(many=True, source="seats")
    changes = RoundChangeSerializer(many=True, source="round.changes")


class DeclarationFilter(Filter):
    offer = by_id("An offer.")
    person = by_id("A person.")


class ScoringRoundFilter(Filter):
    opened = Has("opened_at", help_text="False while it is blind.")


class Declarations(Endpoint):
    serializer_class = DeclarationSerializer
    query_class = DeclarationFilter

    @extend_schema(responses=DeclarationSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the declarations of interest."""
        return self.many(access.declarations(self.actor, any_purchase(self.actor, purchase_id)))

    @extend_schema(request=DeclarationInput, responses={204: None})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Declare your interests.

        A conflict recuses you from that offer, and cannot be taken back.
        """
        purchase = access.purchase_to_declare(self.actor, purchase_id)
        conflicts = {x["offer"]: x["conflict"] for x in self.read(DeclarationInput)["declarations"]}
        declarations.declare(actor=self.actor, purchase=purchase, conflicts=conflicts)
        return Response(status=204)


class Rounds(Endpoint):
    serializer_class = ScoringRoundSerializer
    query_class = ScoringRoundFilter

    @extend_schema(responses=ScoringRoundSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the rounds, with who is in each and who has submitted."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.many(access.rounds(self.actor, purchase), round_status.status)

    @extend_schema(request=ScoringRoundInput, responses={201: ScoringRoundSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Start a round of blind scoring."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(ScoringRoundInput)
        round = rounds.start(
            actor=self.actor,
            purchase=purchase,
            offers=access.offers_named(purchase, body["offers"]),
            scorers=[colleague(self.actor, purchase, pk) for pk in set(body["scorers"])],
        )
        return self.one(round_status.status(round), status=201)


class Reminder(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, round_id: int) -> Response:
        """Remind those who have not submitted."""
        rounds.remind(actor=self.actor, round=access.scoring_round(self.actor, round_id, Role.LEAD))
        return Response(status=204)


class Changes(Endpoint):
    serializer_class = RoundChangeSerializer

    @extend_schema(request=RoundChangeInput, responses={201: RoundChangeSerializer})
    def post(self, request: Request, round_id: int) -> Response:
        """Ask an approver to drop offers or to replace a scorer."""
        round = access.scoring_round(self.actor, round_id, Role.LEAD)
        body = self.read(RoundChangeInput)
        body["offers"] = access.offers_named(round.purchase, body["offers"])
        for name in ("scorer", "replacement"):
            if body[name] is not None:
                body[name] = access.person_in(self.actor, round, body[name])
        return self.one(changes.ask(actor=self.actor, round=round, **body), status=201)


class ChangeDecision(Endpoint):
    serializer_class = RoundChangeSerializer

    @extend_schema(request=RoundChangeDecisionInput)
    def post(self, request: Request, change_id: int) -> Response:
        """Confirm or decline a change to a round.

        An approver does either. Whoever asked may decline.
        """
        change = access.decidable_change(self.actor, change_id)
        changes.decide(actor=self.actor, change=change, **self.read(RoundChangeDecisionInput))
        return self.one(change)
