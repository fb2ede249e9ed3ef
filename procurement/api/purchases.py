from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, PersonSerializer, ReasonInput, RevisionField
from core.api.entries import EntryFilter, EntrySerializer
from core.api.queries import Filter, containing
from core.models import Job, User
from procurement import access
from procurement.access import limited
from procurement.models import Amendment, Approach, Purchase, Role
from procurement.services import cancellation, purchases, team


class PurchaseInput(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=200)
    approach = serializers.ChoiceField(Approach.choices, default=Approach.HYBRID.value)
    tops_up_open_data = serializers.BooleanField(default=False)
    currency = serializers.CharField(max_length=3, default="USD")


class SettingsInput(PurchaseInput):
    revision = RevisionField()

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in fields.keys() - {"revision"}:
            fields[name].required, fields[name].default = False, serializers.empty
        return fields


class RolesInput(serializers.Serializer[Any]):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices))
    revision = RevisionField(default=0, help_text="Of the member, as you read it. 0 for a new one.")


class PurchaseSerializer(serializers.ModelSerializer[Purchase]):
    revision = RevisionField()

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
            "revision",
        ]


class MemberSerializer(RolesInput):
    person = PersonSerializer()


class AmendmentSerializer(serializers.ModelSerializer[Amendment]):
    requirements = serializers.ListField(child=serializers.CharField())
    questions = serializers.ListField(child=serializers.CharField())
    gates = serializers.ListField(child=serializers.IntegerField())
    criteria = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Amendment
        exclude = ["purchase"]


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "label", "state", "done", "total", "note", "error", "finished_at"]


class PurchaseFilter(Filter):
    title = containing("title")
    state = serializers.ChoiceField(Purchase.State.choices)
    approach = serializers.ChoiceField(Approach.choices)
    created_since = serializers.DateTimeField(source="created_at__gte")


class MemberFilter(Filter):
    role = serializers.ChoiceField(Role.choices)

    def narrow(self, items: Any, wanted: dict[str, Any]) -> Any:
        return [item for item in items if not wanted or wanted["role"] in item["roles"]]


class Purchases(Endpoint):
    # `decisions.api.new_purchases` adds the POST, and has the route.
    serializer_class = PurchaseSerializer
    query_class = PurchaseFilter

    @access.admits(Role.FINANCE, Role.COUNSEL)
    @extend_schema(responses=PurchaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the purchases in which you hold a role, newest first."""
        confined = limited.confined_in(self.actor)
        return self.many(access.purchases(self.actor), lambda each: _shown(each, confined))


class OnePurchase(Endpoint):
    serializer_class = PurchaseSerializer

    @access.admits(Role.FINANCE, Role.COUNSEL)
    def get(self, request: Request, purchase_id: int) -> Response:
        """Read a purchase."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.one(_shown(purchase, limited.confined_in(self.actor)))

    @extend_schema(request=SettingsInput)
    def patch(self, request: Request, purchase_id: int) -> Response:
        """Change a purchase's settings. What you leave out stays as it is."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        values = {**PurchaseInput(purchase).data, **self.read(SettingsInput)}
        purchases.edit(actor=self.actor, purchase=purchase, **values)
        return self.one(purchase)


class Cancellation(Endpoint):
    serializer_class = PurchaseSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Cancel a purchase. This cannot be undone."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        cancellation.cancel(actor=self.actor, purchase=purchase, **self.read(ReasonInput))
        return self.one(purchase)


class Team(Endpoint):
    serializer_class = MemberSerializer
    query_class = MemberFilter

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the team, with each member's roles."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.many([_member(purchase, person) for person in purchase.team])


class Member(Endpoint):
    serializer_class = MemberSerializer

    def get(self, request: Request, purchase_id: int, person_id: int) -> Response:
        """Read somebody's roles. Those of a colleague who is not on the team are empty."""
        purchase = access.purchase(self.actor, purchase_id)
        return self.one(_member(purchase, access.colleague(self.actor, purchase, person_id)))

    @extend_schema(request=RolesInput)
    def put(self, request: Request, purchase_id: int, person_id: int) -> Response:
        """Give somebody exactly these roles. An empty list removes them from the team."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        person = access.colleague(self.actor, purchase, person_id)
        team.set_roles(actor=self.actor, purchase=purchase, person=person, **self.read(RolesInput))
        return self.one(_member(purchase, person))


class Activity(Endpoint):
    serializer_class = EntrySerializer
    query_class = EntryFilter

    @extend_schema(responses=EntrySerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the audit chain, newest first. `hash` is the SHA-256 of `text`."""
        return self.many(access.entries(self.actor, access.purchase(self.actor, purchase_id)))


class Amendments(Endpoint):
    serializer_class = AmendmentSerializer

    @extend_schema(responses=AmendmentSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the amendments, with what each made stale."""
        return self.many(access.purchase(self.actor, purchase_id).amendments.all())


class OneJob(Endpoint):
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: int) -> Response:
        """Follow a job."""
        return self.one(access.job(self.actor, job_id))


class JobRetry(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None)
    def post(self, request: Request, job_id: int) -> Response:
        """Try a failed job again."""
        job = access.job(self.actor, job_id)
        purchases.retry_job(actor=self.actor, job=job)
        job.refresh_from_db()
        return self.one(job)


def _shown(purchase: Purchase, confined: set[int]) -> Purchase:
    """The reason for a cancellation may tell of prices or marks."""
    if purchase.pk in confined:
        purchase.cancellation_reason = ""
    return purchase


def _member(purchase: Purchase, person: User) -> dict[str, object]:
    roles = purchase.team.get(person, [])
    return {"person": person, "roles": roles, "revision": purchase.roles_revision(person)}
