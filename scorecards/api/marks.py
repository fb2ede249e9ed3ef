from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from procurement.models import Role
from scorecards import access
from scorecards.api.fields import ExactField
from scorecards.models import Round
from scorecards.rules.marks import Mark
from scorecards.selectors import marking
from scorecards.services import marks


class ScorecardInput(serializers.Serializer[Any]):
    offer = serializers.IntegerField()
    marks = serializers.DictField(child=DocumentField(Mark), help_text="By criterion.")


class MarksSubmissionInput(serializers.Serializer[Any]):
    revision = serializers.IntegerField(
        default=None, help_text="Refuses marks that changed since you read this."
    )


class OwnMarksInput(MarksSubmissionInput):
    scorecards = ScorecardInput(many=True)


class SuggestedLevelSerializer(serializers.Serializer[Any]):
    level = serializers.IntegerField()
    reason = serializers.CharField()


class OwnMarkSerializer(serializers.Serializer[marking.Cell]):
    criterion = serializers.CharField(source="criterion.key")
    mark = serializers.IntegerField(source="given.mark", allow_null=True)
    note = serializers.CharField(source="given.note")
    lack = serializers.CharField(help_text="What stops it from being submitted.")
    suggestion = SuggestedLevelSerializer(allow_null=True, help_text="From the vendor's figures.")


class ScorecardSerializer(serializers.Serializer[marking.Sheet]):
    offer = serializers.IntegerField(source="card.offer_id")
    submitted = serializers.BooleanField(source="card.is_submitted")
    total = ExactField()
    suggested_price_mark = serializers.IntegerField(allow_null=True)
    marks = OwnMarkSerializer(many=True, source="cells")


class OwnMarksSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    scorecards = ScorecardSerializer(many=True)


class OwnMarksEndpoint(Endpoint):
    serializer_class = OwnMarksSerializer

    def round(self, pk: int) -> Round:
        round = access.scoring_round(self.actor, pk, Role.SCORER)
        access.own_scorecards(self.actor, round)
        return round

    def own(self, round: Round) -> Response:
        cards = access.own_scorecards(self.actor, round)
        sheets = marking.sheets(cards, access.rubric(round.purchase))
        return self.one({"revision": marking.revision(cards), "scorecards": sheets})


class OwnMarks(OwnMarksEndpoint):
    def get(self, request: Request, round_id: int) -> Response:
        """Read your own scorecards. No request gives anybody else's while the round is blind."""
        return self.own(self.round(round_id))

    @extend_schema(request=OwnMarksInput)
    def patch(self, request: Request, round_id: int) -> Response:
        """Save your marks. What you leave out stays as it is. A null mark is a blank."""
        round = self.round(round_id)
        body = self.read(OwnMarksInput)
        # All of them, since the revision is that of all of them.
        cards = access.own_scorecards(self.actor, round)
        given: dict[int, dict[str, Mark]] = {card.offer_id: {} for card in cards}
        for item in body["scorecards"]:
            given.setdefault(item["offer"], {}).update(item["marks"])
        marks.save(actor=self.actor, round=round, marks=given, revision=body["revision"])
        return self.own(round)


class Submission(OwnMarksEndpoint):
    @extend_schema(request=MarksSubmissionInput)
    def post(self, request: Request, round_id: int) -> Response:
        """Submit all your scorecards in the round, for good."""
        round = self.round(round_id)
        marks.submit(actor=self.actor, round=round, **self.read(MarksSubmissionInput))
        return self.own(round)
