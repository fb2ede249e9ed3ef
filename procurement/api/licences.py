from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, RevisionField
from core.api.queries import Filter, Has
from procurement.access import licences as licence_access
from procurement.models import Role
from procurement.models.planning import OpenDataset
from procurement.services import licences


class OpenDatasetInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)


class LicenceReviewInput(serializers.Serializer[Any]):
    revision = RevisionField()
    verdict = serializers.ChoiceField(OpenDataset.Verdict.choices)
    licence = serializers.CharField()
    note = serializers.CharField(default="", allow_blank=True)
    mismatch = serializers.CharField(default="", allow_blank=True)


class OpenDatasetSerializer(serializers.ModelSerializer[OpenDataset]):
    class Meta:
        model = OpenDataset
        exclude = ["purchase"]


class OpenDatasetFilter(Filter):
    verdict = serializers.ChoiceField(OpenDataset.Verdict.choices)
    reviewed = Has("reviewed_at")


class Datasets(Endpoint):
    serializer_class = OpenDatasetSerializer
    query_class = OpenDatasetFilter

    @extend_schema(responses=OpenDatasetSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the open datasets that a purchase tops up."""
        return self.many(licence_access.purchase(self.actor, purchase_id).open_datasets.all())

    @extend_schema(request=OpenDatasetInput, responses={201: OpenDatasetSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Add an open dataset."""
        purchase = licence_access.purchase(self.actor, purchase_id, Role.LEAD)
        added = licences.add(actor=self.actor, purchase=purchase, **self.read(OpenDatasetInput))
        return self.one(added, status=201)


class Dataset(Endpoint):
    serializer_class = OpenDatasetSerializer

    @extend_schema(request=LicenceReviewInput)
    def put(self, request: Request, dataset_id: int) -> Response:
        """Record the review of a dataset's licence."""
        dataset = licence_access.dataset(self.actor, dataset_id)
        licences.review(actor=self.actor, dataset=dataset, **self.read(LicenceReviewInput))
        return self.one(dataset)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, dataset_id: int) -> Response:
        """Remove an open dataset."""
        licences.remove(actor=self.actor, dataset=licence_access.dataset(self.actor, dataset_id))
        return Response(status=204)
