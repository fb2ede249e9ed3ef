import io
from typing import Any

from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, SheetInput
from core.api.queries import Filter, Query
from core.services import sheet_files
from pilots import access
from pilots.models import Batch
from pilots.rules import tables
from pilots.services import batches


class UploadInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=1000)
    size = serializers.IntegerField(help_text="Of the whole archive, in bytes.")
    resume_key = serializers.CharField(
        max_length=200,
        default="",
        help_text="Send the same name, size and key again to take up an unfinished upload.",
    )


class PieceQuery(Query):
    offset = serializers.IntegerField(min_value=0, help_text="The batch's `received`.")
    sha256 = serializers.RegexField(
        r"^[0-9a-f]{64}$",
        required=False,
        help_text="Of this piece, which is refused if it differs.",
    )


class LocationInput(serializers.Serializer[Any]):
    location = serializers.CharField(
        max_length=1000,
        help_text="A folder, s3://bucket/prefix, or hf://datasets/ORG/NAME[@REVISION].",
    )
    token = serializers.CharField(
        max_length=500,
        required=False,
        help_text="For a private dataset on the Hub. It is stored encrypted until it is fetched.",
    )
    sample = serializers.IntegerField(
        min_value=1,
        max_value=500_000,
        required=False,
        help_text="Download only this many episodes of a LeRobot dataset on the Hub.",
    )


class BatchSerializer(serializers.ModelSerializer[Batch]):
    url = serializers.SerializerMethodField()
    upload_url = serializers.SerializerMethodField()
    piece_bytes = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = [
            *("id", "number", "source", "state", "name", "size", "received", "sha256", "files"),
            *("episode_count", "added_by", "added_at", "url", "upload_url", "piece_bytes"),
            "hub",
        ]

    def get_url(self, batch: Batch) -> str:
        return reverse("api:batch", args=[batch.pk])

    def get_upload_url(self, batch: Batch) -> str | None:
        uploading = batch.state == Batch.State.UPLOADING
        return reverse("api:batch_content", args=[batch.pk]) if uploading else None

    def get_piece_bytes(self, batch: Batch) -> int:
        return batches.PIECE_BYTES


class BatchFilter(Filter):
    state = serializers.ChoiceField(Batch.State.choices)


class Batches(Endpoint):
    serializer_class = BatchSerializer
    query_class = BatchFilter

    @extend_schema(responses=BatchSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List a delivery's batches."""
        return self.many(access.delivery(self.actor, delivery_id).batches.all())

    @extend_schema(request=UploadInput, responses={201: BatchSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Announce a zip or tar. Then put its pieces to `upload_url`, from byte `received` on."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(UploadInput)
        return self.one(
            batches.start_upload(actor=self.actor, delivery=delivery, **body), status=201
        )


class BatchContent(Endpoint):
    serializer_class = BatchSerializer

    @extend_schema(
        parameters=[PieceQuery], request={"application/octet-stream": OpenApiTypes.BINARY}
    )
    def put(self, request: Request, batch_id: int) -> Response:
        """Send the next piece, of at most `piece_bytes`. The last one starts the inspection."""
        batch = access.batch(self.actor, batch_id, *access.HANDLERS)
        piece = PieceQuery.read(request.query_params)
        content = request.stream or io.BytesIO()
        batches.receive(actor=self.actor, batch=batch, content=content, **piece)
        return self.one(batch)


class OneBatch(Endpoint):
    serializer_class = BatchSerializer

    def get(self, request: Request, batch_id: int) -> Response:
        """Read a batch."""
        return self.one(access.batch(self.actor, batch_id))

    def delete(self, request: Request, batch_id: int) -> Response:
        """Discard a batch that is not fully uploaded, or could not be opened."""
        batches.discard(
            actor=self.actor, batch=access.batch(self.actor, batch_id, *access.HANDLERS)
        )
        return Response(status=204)


class Locations(Endpoint):
    serializer_class = BatchSerializer

    @extend_schema(request=LocationInput, responses={201: BatchSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Add a folder on the server, a prefix in a bucket or a dataset on the Hub as a batch."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(LocationInput)
        return self.one(
            batches.add_location(actor=self.actor, delivery=delivery, **body), status=201
        )


class QaSheets(Endpoint):
    serializer_class = BatchSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=SheetInput, responses={201: BatchSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Add the vendor's own QA sheet as a batch. The yield is then marked as self-reported."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(SheetInput)
        episodes = batches.reported_episodes(sheet_files.read(columns=tables.EPISODES, **body))
        batch = batches.add_sheet(
            actor=self.actor, delivery=delivery, episodes=episodes, file=body["file"]
        )
        return self.one(batch, status=201)
