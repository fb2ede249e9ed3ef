import io
from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, ReasonInput, SheetInput
from core.api.queries import Filter, Query, by_id
from core.http.requests import attachment
from core.services import sheet_files
from pilots import access
from pilots.models import Adjudication, Delivery, ReviewItem, ReviewRubric, ReviewVerdict
from pilots.rules import review_sheets
from pilots.rules.plan import Plan
from pilots.rules.review_plan import ReviewAnswer
from pilots.selectors import review_progress, review_queue
from pilots.selectors.review_progress import ReviewProgress
from pilots.services import review_draws, review_verdicts

JUDGEMENT = ["answer", "rubric_version", "made_by", "made_at"]
ADDED = inline_serializer("ReviewRowsAdded", {"added": serializers.IntegerField()})


class ReviewVerdictInput(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=32, help_text="The item's.")
    answer = DocumentField(ReviewAnswer)


class AdjudicationInput(ReviewVerdictInput, ReasonInput):
    rule = serializers.CharField(default="", allow_blank=True, help_text="Added to the rubric.")
    correcting = serializers.BooleanField(default=False, help_text="For a settled item.")


class ReviewVerdictSerializer(serializers.ModelSerializer[ReviewVerdict]):
    answer = DocumentField(ReviewAnswer)

    class Meta:
        model = ReviewVerdict
        fields = [*JUDGEMENT, "salt", "commitment"]


class AdjudicationSerializer(serializers.ModelSerializer[Adjudication]):
    answer = DocumentField(ReviewAnswer)

    class Meta:
        model = Adjudication
        fields = [*JUDGEMENT, "reason"]


class QueuedItemSerializer(serializers.ModelSerializer[ReviewItem]):
    labels = serializers.SerializerMethodField()
    questions = serializers.SerializerMethodField(
        help_text="The spec's. Answer each under its own words in `answer.questions`."
    )

    class Meta:
        model = ReviewItem
        fields = ["key", "episode", "asks_usable", "asks_label", "labels", "questions"]

    def get_labels(self, item: ReviewItem) -> list[str]:
        return review_queue.labels_on_offer(item, self.context["view"].rubric)

    def get_questions(self, item: ReviewItem) -> list[str]:
        return review_queue.questions_to_ask(item, self.context["view"].plan)


class NextItemSerializer(QueuedItemSerializer):
    task = serializers.SerializerMethodField(help_text="Blank while its label is to be audited.")

    class Meta(QueuedItemSerializer.Meta):
        fields = [*QueuedItemSerializer.Meta.fields, "task"]

    def get_task(self, item: ReviewItem) -> str:
        return review_queue.task_to_show(item)


class QueueQuery(Query):
    skip = serializers.IntegerField(
        min_value=0, max_value=10**6, default=0, help_text="Raise it to get another item."
    )


class DisputedItemSerializer(QueuedItemSerializer):
    verdicts = ReviewVerdictSerializer(many=True)

    class Meta(QueuedItemSerializer.Meta):
        fields = [*QueuedItemSerializer.Meta.fields, "verdicts"]


class SettledItemSerializer(serializers.ModelSerializer[ReviewItem]):
    answer = DocumentField(ReviewAnswer)
    verdicts = ReviewVerdictSerializer(many=True)
    adjudications = AdjudicationSerializer(many=True)

    class Meta:
        model = ReviewItem
        fields = ["key", "episode", "cause", "vendor_label", "answer", "verdicts", "adjudications"]


class SettledItemFilter(Filter):
    episode = by_id("An episode.")


class Review(Endpoint):
    @extend_schema(responses=ReviewProgress)
    def get(self, request: Request, delivery_id: int) -> Response:
        """Follow the review."""
        delivery = access.delivery(self.actor, delivery_id)
        return Response(review_progress.progress_for(self.actor, delivery).to_json())


class Draws(Endpoint):
    @extend_schema(request=None, responses={201: ReviewProgress})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Draw the sample, or add to it for new episodes or a raised rate."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        review_draws.draw(actor=self.actor, delivery=delivery)
        return Response(review_progress.progress_for(self.actor, delivery).to_json(), status=201)


class Judging(Endpoint):
    rubric: ReviewRubric
    plan: Plan

    def delivery(self, pk: int) -> Delivery:
        found = access.delivery(self.actor, pk, *access.HANDLERS)
        self.rubric, self.plan = ReviewRubric.in_force(found.purchase), found.plan
        return found


class Queue(Judging):
    serializer_class = NextItemSerializer
    query_class = QueueQuery

    @extend_schema(responses={200: NextItemSerializer, 204: None})
    def get(self, request: Request, delivery_id: int) -> Response:
        """Read your next item. The status is 204 if none waits."""
        delivery = self.delivery(delivery_id)
        skip = self.query()["skip"]
        item = review_queue.next_item(self.actor, delivery, skip) if delivery.is_open else None
        return self.one(item) if item else Response(status=204)

    @extend_schema(request=ReviewVerdictInput, responses={201: ReviewVerdictSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Give your verdict. It cannot be changed."""
        delivery = self.delivery(delivery_id)
        body = self.read(ReviewVerdictInput)
        verdict = review_verdicts.give(actor=self.actor, delivery=delivery, **body)
        return Response(ReviewVerdictSerializer(verdict).data, status=201)


class Disputes(Judging):
    serializer_class = DisputedItemSerializer

    @extend_schema(responses=DisputedItemSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the disputes that you may rule on."""
        disputes = review_queue.disputes(self.actor, self.delivery(delivery_id))
        return self.many(review_queue.with_verdicts(disputes))

    @extend_schema(request=AdjudicationInput, responses={201: AdjudicationSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Rule on a dispute, or as a lead correct a settled item."""
        delivery = self.delivery(delivery_id)
        body = self.read(AdjudicationInput)
        ruling = review_verdicts.adjudicate(actor=self.actor, delivery=delivery, **body)
        return Response(AdjudicationSerializer(ruling).data, status=201)


class SettledItems(Endpoint):
    serializer_class = SettledItemSerializer
    query_class = SettledItemFilter

    @extend_schema(responses=SettledItemSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the settled items, with the salts that open their verdicts' commitments."""
        return self.many(review_queue.settled(access.delivery(self.actor, delivery_id)))


class SampleSheet(Download):
    def get(self, request: Request, delivery_id: int) -> FileResponse:
        """Download what waits for you, as a CSV file to fill in."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        content = review_verdicts.sample_sheet(self.actor, delivery)
        return attachment(io.BytesIO(content), "sample.csv")


class Audits(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=SheetInput, responses={201: ADDED})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Import the filled-in sample as your own pass."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        columns = review_sheets.audit_columns(delivery.plan.requirements)
        table = sheet_files.read(columns=columns, **self.read(SheetInput))
        added = review_verdicts.import_audit(actor=self.actor, delivery=delivery, table=table)
        return Response({"added": added}, status=201)
