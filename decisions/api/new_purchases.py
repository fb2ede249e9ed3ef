from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from core.errors import DomainError
from decisions.services import new_purchases, shared_purchases
from procurement import access
from procurement.api import purchases
from procurement.models import Approach, Role
from procurement.rules.needs import MAX_ROBOT_LENGTH
from procurement.rules.spec import Spec
from procurement.selectors import defaults


class StartInput(purchases.PurchaseInput):
    title = serializers.CharField(
        max_length=200, required=False, help_text="Needed unless `hours` is given."
    )
    approach = serializers.ChoiceField(
        Approach.choices,
        required=False,
        help_text="If left out, it follows from `hours` and `budget`, or is `hybrid` without them.",
    )
    starter = serializers.ChoiceField(
        defaults.STARTERS, default=defaults.STARTERS[0], help_text="The kind of data."
    )
    spec = DocumentField(Spec, required=False, help_text="A first draft, in place of a starter.")
    robot = serializers.CharField(max_length=MAX_ROBOT_LENGTH, required=False, allow_blank=True)
    hours = serializers.DecimalField(14, 2, required=False, help_text="Usable hours to buy.")
    needed_by = serializers.DateField(required=False, help_text="The day of the last delivery.")
    budget = serializers.DecimalField(14, 2, required=False, help_text="In `currency`, before tax.")
    shares_with = serializers.IntegerField(
        required=False,
        help_text="A purchase that you lead. Its team, vendors and evidence for gates 7 and 8 "
        "are taken.",
    )

    def to_internal_value(self, data: Any) -> Any:
        self.fields["title"].required = not (isinstance(data, Mapping) and data.get("hours"))
        return super().to_internal_value(data)


class ShareInput(serializers.Serializer[Any]):
    shares_with = serializers.IntegerField(help_text="Another purchase that you lead.")
    with_team = serializers.BooleanField(default=True)
    with_vendors = serializers.BooleanField(default=True)


class SharedSerializer(serializers.Serializer[Any]):
    people = serializers.IntegerField()
    vendors = serializers.IntegerField()
    gate_results = serializers.IntegerField()


class Purchases(purchases.Purchases):
    @extend_schema(request=StartInput, responses={201: purchases.PurchaseSerializer})
    def post(self, request: Request) -> Response:
        """Start a purchase, with you as its lead.

        `starter`, `robot`, `hours`, `needed_by` and `budget` fill the spec, the approach, the
        budget and the cost assumptions.
        """
        values = self.read(StartInput)
        for name in ("robot", "hours", "needed_by"):
            if "spec" in values and values.get(name):
                raise DomainError.at(name, "This fills a starter. With `spec`, write it there.")
        if "shares_with" in values:
            values["shares_with"] = access.purchase(self.actor, values["shares_with"], Role.LEAD)
        started = new_purchases.start(actor=self.actor, **values)
        return self.one(started, status=201)


class Sharing(Endpoint):
    serializer_class = SharedSerializer

    @extend_schema(request=ShareInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Take another purchase's team, vendors and evidence for gates 7 and 8.

        It adds what is missing, and answers how many of each that was.
        """
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        values = self.read(ShareInput)
        source = access.purchase(self.actor, values.pop("shares_with"), Role.LEAD)
        return self.one(
            shared_purchases.share(actor=self.actor, purchase=purchase, source=source, **values)
        )
