import io
from typing import Any

from django.http import HttpResponseBase
from django.urls import include, path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Download, Endpoint
from core.api.queries import Filter
from core.errors import DomainError
from core.models import User
from inspection import InspectionError
from pilots import access as deliveries
from pilots.access import checks as access
from pilots.api.batches import BatchSerializer, LocationInput, PieceQuery, UploadInput
from pilots.api.playback import SignalsSerializer, played
from pilots.models import CheckedEpisode, DatasetCheck
from pilots.selectors import playback
from pilots.services import batches, checks
from procurement import access as purchases
from procurement.models import Role


class CheckSpecInput(serializers.Serializer[Any]):
    purchase = serializers.IntegerField(
        required=False, min_value=1, help_text="Judge it by the spec in force in this purchase."
    )


class CheckUploadInput(UploadInput, CheckSpecInput):
    pass


class CheckLocationInput(LocationInput, CheckSpecInput):
    seed = serializers.CharField(
        max_length=100, default="", help_text="Draws the sample. By default it is random."
    )


class CheckAgainInput(CheckSpecInput):
    file = serializers.FileField(required=False, help_text="A spec, or an acceptance file.")


class CheckAttachmentInput(serializers.Serializer[Any]):
    delivery = serializers.IntegerField(required=False, help_text="A sample, a pilot or a lot.")
    offer = serializers.IntegerField(
        required=False, help_text="In its place: this offer's sample, which is opened if need be."
    )


class DatasetCheckSerializer(serializers.ModelSerializer[DatasetCheck]):
    status = serializers.CharField(help_text="`uploading`, `checking`, `failed` or `done`.")
    error = serializers.CharField(source="job.error", default="", help_text="Why it failed.")
    report = serializers.JSONField(
        help_text="As `tengate inspect --json` prints it, with counts in place of the episodes, "
        "and any verdict under `against_spec`. Empty until it is done."
    )
    url = serializers.SerializerMethodField()
    page_url = serializers.CharField(source="get_absolute_url")
    upload_url = serializers.SerializerMethodField()
    piece_bytes = serializers.SerializerMethodField()

    class Meta:
        model = DatasetCheck
        fields = [
            *("id", "name", "source", "status", "error", "size", "received", "hub", "seed"),
            *("report", "created_at", "url", "page_url", "upload_url", "piece_bytes"),
        ]

    def get_url(self, check: DatasetCheck) -> str:
        return reverse("api:dataset_check", args=[check.pk])

    def get_upload_url(self, check: DatasetCheck) -> str | None:
        uploading = check.state == DatasetCheck.State.UPLOADING
        return reverse("api:dataset_check_content", args=[check.pk]) if uploading else None

    def get_piece_bytes(self, check: DatasetCheck) -> int:
        return batches.PIECE_BYTES


class CheckedEpisodeSerializer(serializers.ModelSerializer[CheckedEpisode]):
    outcome = serializers.CharField(help_text="`usable`, `rejected`, `unverified` or `repeat`.")

    class Meta:
        model = CheckedEpisode
        fields = ["index", "name", "task", "seconds", "outcome", "cause", "cameras", "findings"]


class CheckedEpisodeFilter(Filter):
    outcome = serializers.CharField()


def _with_spec(actor: User, body: dict[str, Any]) -> dict[str, Any]:
    if (wanted := body.pop("purchase", None)) is None:
        return body
    if (spec := purchases.purchase(actor, wanted).spec) is None:
        raise DomainError.at("purchase", "That purchase has no published spec.")
    return body | {"spec": spec}


class Checks(Endpoint):
    serializer_class = DatasetCheckSerializer

    @extend_schema(responses=DatasetCheckSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your dataset checks, the latest first."""
        return self.many(access.checks(self.actor).defer("acceptance"))

    @extend_schema(request=CheckUploadInput, responses={201: DatasetCheckSerializer})
    def post(self, request: Request) -> Response:
        """Announce an archive or a recording to check. Then put its pieces to `upload_url`."""
        body = _with_spec(self.actor, self.read(CheckUploadInput))
        return self.one(checks.start_upload(actor=self.actor, **body), status=201)


class Locations(Endpoint):
    serializer_class = DatasetCheckSerializer

    @extend_schema(request=CheckLocationInput, responses={201: DatasetCheckSerializer})
    def post(self, request: Request) -> Response:
        """Check a dataset on the Hub, a folder on the server or a prefix in a bucket."""
        body = _with_spec(self.actor, self.read(CheckLocationInput))
        return self.one(checks.add_location(actor=self.actor, **body), status=201)


class OneCheck(Endpoint):
    serializer_class = DatasetCheckSerializer

    def get(self, request: Request, check_id: int) -> Response:
        """Read a dataset check and its report."""
        return self.one(access.check(self.actor, check_id))

    def delete(self, request: Request, check_id: int) -> Response:
        """Delete a dataset check and Tengate's copy of its files."""
        checks.delete(actor=self.actor, check=access.check(self.actor, check_id))
        return Response(status=204)


class Content(Endpoint):
    serializer_class = DatasetCheckSerializer

    @extend_schema(
        parameters=[PieceQuery], request={"application/octet-stream": OpenApiTypes.BINARY}
    )
    def put(self, request: Request, check_id: int) -> Response:
        """Send the next piece of a dataset to check. The last one starts the inspection."""
        check = access.check(self.actor, check_id)
        piece = PieceQuery.read(request.query_params)
        content = request.stream or io.BytesIO()
        return self.one(checks.receive(actor=self.actor, check=check, content=content, **piece))


class Runs(Endpoint):
    serializer_class = DatasetCheckSerializer
    parser_classes = [*Endpoint.parser_classes, MultiPartParser]

    @extend_schema(request=CheckAgainInput, responses={201: DatasetCheckSerializer})
    def post(self, request: Request, check_id: int) -> Response:
        """Check the dataset again, after a failure or by another spec."""
        check = access.check(self.actor, check_id)
        body = _with_spec(self.actor, self.read(CheckAgainInput))
        return self.one(checks.run_again(actor=self.actor, check=check, **body), status=201)


class Attachments(Endpoint):
    serializer_class = BatchSerializer

    @extend_schema(request=CheckAttachmentInput, responses={201: BatchSerializer})
    def post(self, request: Request, check_id: int) -> Response:
        """Attach a checked dataset to an offer as a batch, without sending it again."""
        check, body = access.check(self.actor, check_id), self.read(CheckAttachmentInput)
        if len(body) != 1:
            raise DomainError("Give either `delivery` or `offer`.")
        to = (
            deliveries.delivery(self.actor, body["delivery"], *deliveries.HANDLERS)
            if "delivery" in body
            else purchases.offer(self.actor, body["offer"], Role.LEAD)
        )
        return self.one(checks.attach(actor=self.actor, check=check, to=to), status=201)


class Episodes(Endpoint):
    serializer_class = CheckedEpisodeSerializer
    query_class = CheckedEpisodeFilter

    @extend_schema(responses=CheckedEpisodeSerializer(many=True))
    def get(self, request: Request, check_id: int) -> Response:
        """List the episodes of a checked dataset, with their findings."""
        return self.many(access.check(self.actor, check_id).episodes.defer("entry"))


class Signals(Endpoint):
    serializer_class = SignalsSerializer

    def get(self, request: Request, check_id: int, index: int) -> Response:
        """Read the signals of a checked episode, to plot."""
        try:
            return self.one(playback.signals(access.episode(self.actor, check_id, index)))
        except InspectionError as error:
            raise DomainError(str(error)) from error


class Video(Download):
    @extend_schema(responses={(code, "video/mp4"): OpenApiTypes.BINARY for code in (200, 206)})
    def get(self, request: Request, check_id: int, index: int, number: int) -> HttpResponseBase:
        """Play one camera of a checked episode as MP4. `number` is its place in `cameras`."""
        return played(request, access.episode(self.actor, check_id, index), number)


of_a_check = [
    path("", OneCheck.as_view(), name="dataset_check"),
    path("attachments/", Attachments.as_view(), name="dataset_check_attachments"),
    path("content/", Content.as_view(), name="dataset_check_content"),
    path("runs/", Runs.as_view(), name="dataset_check_runs"),
    path("episodes/", Episodes.as_view(), name="checked_episodes"),
    path("episodes/<int:index>/signals/", Signals.as_view(), name="checked_episode_signals"),
    path(
        "episodes/<int:index>/videos/<int:number>/", Video.as_view(), name="checked_episode_video"
    ),
]

urlpatterns = [
    path("", Checks.as_view(), name="dataset_checks"),
    path("locations/", Locations.as_view(), name="dataset_check_locations"),
    path("<int:check_id>/", include(of_a_check)),
]
