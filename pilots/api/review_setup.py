from typing import Any

from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, ReasonInput, SheetInput
from core.services import sheet_files
from pilots import access
from pilots.api.review import ADDED, SettledItemSerializer
from pilots.models import CalibrationRound, Delivery, ReviewItem, ReviewRubric
from pilots.rules import review_sheets
from pilots.rules.agreement import Accuracy
from pilots.selectors import review_quality, review_queue
from pilots.selectors.review_quality import ClassAgreement
from pilots.services import review_calibration, review_setup
from procurement.models import Role


class ReviewRubricInput(ReasonInput):
    version = serializers.IntegerField(help_text="The one that you read.")
    guidance = serializers.CharField()
    classes = serializers.ListField(child=serializers.CharField(), default=list)


class CalibrationInput(serializers.Serializer[Any]):
    episodes = serializers.IntegerField(default=10)


class ReviewRubricSerializer(serializers.ModelSerializer[ReviewRubric]):
    classes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = ReviewRubric
        fields = ["version", "guidance", "classes", "reason"]


class CalibrationRoundSerializer(serializers.ModelSerializer[CalibrationRound]):
    items = SettledItemSerializer(
        many=True, source="settled", help_text="Empty until the round is closed."
    )

    class Meta:
        model = CalibrationRound
        fields = ["number", "called_by", "called_at", "closed_at", "items"]


class ReviewerSerializer(serializers.Serializer[Any]):
    person = serializers.IntegerField(source="person.pk")
    verdicts = serializers.IntegerField()
    gold = DocumentField(Accuracy)
    weight = serializers.DecimalField(4, 3, source="gold.weight")
    drifts = serializers.BooleanField(source="gold.drifts")


class ReviewQualitySerializer(serializers.Serializer[Any]):
    classes = serializers.ListField(child=DocumentField(ClassAgreement))
    reviewers = ReviewerSerializer(many=True, help_text="Only for a lead while the review runs.")


class Quality(Endpoint):
    serializer_class = ReviewQualitySerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Read the agreement by class, and each reviewer's accuracy on gold items."""
        delivery = access.delivery(self.actor, delivery_id)
        people = review_quality.reviewers_for(self.actor, delivery)
        return self.one({"classes": review_quality.by_class(delivery), "reviewers": people})


class Rubrics(Endpoint):
    serializer_class = ReviewRubricSerializer

    @extend_schema(responses=ReviewRubricSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List every version of the review rubric, the one in force last."""
        purchase = access.delivery(self.actor, delivery_id).purchase
        return self.many([ReviewRubric(), *purchase.review_rubrics.all()])

    @extend_schema(request=ReviewRubricInput, responses={201: ReviewRubricSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Amend the review rubric."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(ReviewRubricInput)
        rubric = review_setup.amend_rubric(actor=self.actor, delivery=delivery, **body)
        return self.one(rubric, status=201)


class PreLabels(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=SheetInput, responses={201: ADDED})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Import a model's pre-labels from a sheet."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(SheetInput)
        table = sheet_files.read(columns=review_sheets.PRE_LABELS, **body)
        sheet = review_setup.add_pre_labels(
            actor=self.actor, delivery=delivery, table=table, file=body["file"]
        )
        return Response({"added": len(sheet.content)}, status=201)


class Gold(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=SheetInput, responses={201: ADDED})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Import gold items from a sheet."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        table = sheet_files.read(columns=review_sheets.GOLD, **self.read(SheetInput))
        added = review_setup.add_gold(actor=self.actor, delivery=delivery, table=table)
        return Response({"added": added}, status=201)


class CalibrationRounds(Endpoint):
    serializer_class = CalibrationRoundSerializer

    @extend_schema(responses=CalibrationRoundSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the calibration rounds."""
        return self.many(_rounds(access.delivery(self.actor, delivery_id)))

    @extend_schema(request=CalibrationInput, responses={201: CalibrationRoundSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Call a calibration round."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        body = self.read(CalibrationInput)
        called = review_calibration.call(actor=self.actor, delivery=delivery, **body)
        return self.one(_rounds(delivery).get(pk=called.pk), status=201)


class CalibrationClosing(Endpoint):
    serializer_class = CalibrationRoundSerializer

    @extend_schema(request=None)
    def post(self, request: Request, delivery_id: int) -> Response:
        """Close the open round without waiting for everybody."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        closed = review_calibration.close(actor=self.actor, delivery=delivery)
        return self.one(_rounds(delivery).get(pk=closed.pk))


def _rounds(delivery: Delivery) -> QuerySet[CalibrationRound]:
    settled = review_queue.with_verdicts(ReviewItem.objects.filter(state=ReviewItem.State.SETTLED))
    return delivery.calibration_rounds.prefetch_related(Prefetch("items", settled, "settled"))
