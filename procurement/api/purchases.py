from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, PersonSerializer, ReasonInput
from core.models import Entry, Job
from procurement import access, defaults
from procurement.models import Approach, Purchase, Role
from procurement.rules.spec import Spec
from procurement.services import cancellation, purchases, team


class PurchaseInput(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=200)
    approach = serializers.ChoiceField(Approach.choices, default=Approach.HYBRID.value)
    tops_up_open_data = serializers.BooleanField(default=False)
    currency = serializers.CharField(max_length=3, default="USD")


class StartInput(PurchaseInput):
    starter = serializers.ChoiceField(defaults.STARTERS, default=defaults.STARTERS[0])
    spec = DocumentField(Spec, required=False, help_text="A first draft, in place of a starter.")


class RolesInput(serializers.Serializer[Any]):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices))


class PurchaseSerializer(serializers.ModelSerializer[Purchase]):
    class Meta:
        model = Purchase
        fields = [
            "id",
            "title",
            "approach",
            "tops_up_open_data",
            "currency",
            "state",
            "created_by",
            "created_at",
            "closed_at",
            "cancellation_reason",
        ]


class MemberSerializer(RolesInput):
    person = PersonSerializer()


class EntrySerializer(serializers.ModelSerializer[Entry]):
    summary = serializers.CharField()

    class Meta:
        model = Entry
        fields = ["number", "at", "actor", "action", "summary", "text", "hash"]


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "label", "state", "done", "total", "note", "error", "finished_at"]


class Purchases(Endpoint):
    serializer_class = PurchaseSerializer

    @extend_schema(responses=PurchaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The purchases in which you hold a role, newest first."""
        return self.many(access.purchases(self.actor))

    @extend_schema(request=StartInput, responses={201: PurchaseSerializer})
    def post(self, request: Request) -> Response:
        """Start a purchase, with you as its lead."""
        values = self.read(StartInput)
        values.setdefault("spec", defaults.starter(values.pop("starter")))
        return self.one(purchases.start(actor=self.actor, **values), status=201)


class OnePurchase(Endpoint):
    serializer_class = PurchaseSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        return self.one(access.purchase(self.actor, purchase_id))

    @extend_schema(request=PurchaseInput)
    def patch(self, request: Request, purchase_id: int) -> Response:
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        values = {**PurchaseInput(purchase).data, **self.read(PurchaseInput, partial=True)}
        purchases.edit(actor=self.actor, purchase=purchase, **values)
        return self.one(purchase)


class Cancellation(Endpoint):
    serializer_class = PurchaseSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        cancellation.cancel(actor=self.actor, purchase=purchase, **self.read(ReasonInput))
        return self.one(purchase)


class Team(Endpoint):
    serializer_class = MemberSerializer

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        members = access.purchase(self.actor, purchase_id).team
        return self.many([{"person": person, "roles": roles} for person, roles in members.items()])


class Member(Endpoint):
    serializer_class = MemberSerializer

    @extend_schema(request=RolesInput)
    def put(self, request: Request, purchase_id: int, person_id: int) -> Response:
        """Give somebody exactly these roles. An empty list removes them from the team."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        person = access.colleague(self.actor, purchase, person_id)
        team.set_roles(actor=self.actor, purchase=purchase, person=person, **self.read(RolesInput))
        return self.one({"person": person, "roles": purchase.team.get(person, [])})


class Activity(Endpoint):
    serializer_class = EntrySerializer

    @extend_schema(responses=EntrySerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """The audit chain, newest first. `hash` is the SHA-256 of `text`."""
        return self.many(access.entries(self.actor, access.purchase(self.actor, purchase_id)))


class OneJob(Endpoint):
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: int) -> Response:
        return self.one(access.job(self.actor, job_id))


class JobRetry(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None)
    def post(self, request: Request, job_id: int) -> Response:
        job = access.job(self.actor, job_id)
        purchases.retry_job(actor=self.actor, job=job)
        job.refresh_from_db()
        return self.one(job)
