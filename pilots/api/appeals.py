from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, ReasonInput
from core.api.queries import Filter, by_id
from pilots import access
from pilots.models import Appeal, AppealRuling, Delivery, LotAdjustment
from pilots.models.appeals import AppealState
from pilots.selectors import appeals as finding
from pilots.selectors import rejections
from pilots.services import appeals
from procurement import access as purchases
from procurement.models import Role


class AppealInput(ReasonInput):
    episodes = serializers.ListField(child=by_id("A rejected episode."))
    received_on = serializers.DateField(
        required=False, help_text="It must lie in the appeal period. Today if left out."
    )


class AppealRulingInput(ReasonInput):
    appeals = serializers.ListField(child=by_id("A waiting appeal."))
    upheld = serializers.BooleanField()


class AppealRulingSerializer(serializers.ModelSerializer[AppealRuling]):
    class Meta:
        model = AppealRuling
        fields = ["upheld", "reason", "adjustment", "made_by", "made_at"]


class AppealSerializer(serializers.ModelSerializer[Appeal]):
    episode_name = serializers.CharField(source="episode.name")
    seconds = serializers.DecimalField(None, 6, source="episode.seconds")
    state = serializers.ChoiceField(AppealState.choices)
    ruling = AppealRulingSerializer(allow_null=True)

    class Meta:
        model = Appeal
        fields = [
            *("id", "delivery", "episode", "episode_name", "seconds", "cause", "finding"),
            *("reason", "received_on", "entered_by", "made_at", "state", "ruling"),
        ]


class ChangedAppealsSerializer(serializers.Serializer[Any]):
    appeals = AppealSerializer(many=True)


class AppealPeriodSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField()
    ends_at = serializers.DateTimeField(allow_null=True)
    is_open = serializers.BooleanField()
    barred = serializers.CharField(help_text="Why nothing can be appealed on any day, or empty.")


class RejectedEpisodeSerializer(serializers.Serializer[Any]):
    episode = serializers.IntegerField(source="episode.pk")
    name = serializers.CharField(source="episode.name")
    seconds = serializers.DecimalField(None, 6, source="episode.seconds")
    cause = serializers.CharField()
    reason = serializers.CharField()
    appeal = serializers.IntegerField(source="appeal.pk", allow_null=True, help_text="The latest.")
    is_appealable = serializers.BooleanField(help_text="While the appeal period is open.")


class LotAdjustmentSerializer(serializers.ModelSerializer[LotAdjustment]):
    class Meta:
        model = LotAdjustment
        fields = [
            *("id", "lot", "usable_hours", "raw_hours", "estimated_hours"),
            *("reason", "made_by", "made_at"),
        ]


class AppealFilter(Filter):
    state = serializers.ChoiceField(AppealState.choices)
    episode = by_id("An episode.")


class PurchaseAppeals(Endpoint):
    serializer_class = AppealSerializer
    query_class = AppealFilter

    @extend_schema(responses=AppealSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the appeals in all of a purchase's pilots and lots."""
        deliveries = access.deliveries(self.actor, purchases.purchase(self.actor, purchase_id))
        return self.many(finding.listed(Appeal.objects.filter(delivery__in=deliveries)))


class Appeals(Endpoint):
    serializer_class = AppealSerializer
    query_class = AppealFilter

    @extend_schema(responses=AppealSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List a delivery's appeals, one for each episode."""
        return self.many(finding.listed(access.delivery(self.actor, delivery_id).appeals.all()))

    @extend_schema(request=AppealInput, responses={201: ChangedAppealsSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Enter an appeal that the vendor sent by mail, on one episode or many."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        made = appeals.appeal(actor=self.actor, delivery=delivery, **self.read(AppealInput))
        return _changed(delivery, [each.pk for each in made])


class AppealRulings(Endpoint):
    serializer_class = ChangedAppealsSerializer

    @extend_schema(request=AppealRulingInput, responses={201: ChangedAppealsSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Uphold or dismiss one appeal or many. The vendor is sent the reason."""
        delivery = access.delivery(self.actor, delivery_id, Role.LEAD)
        made = appeals.rule(actor=self.actor, delivery=delivery, **self.read(AppealRulingInput))
        return _changed(delivery, [each.pk for each in made])


class Period(Endpoint):
    serializer_class = AppealPeriodSerializer

    def get(self, request: Request, delivery_id: int) -> Response:
        """Read until when a delivery's rejected episodes can be appealed."""
        return self.one(finding.period(access.delivery(self.actor, delivery_id)))


class RejectedEpisodes(Endpoint):
    serializer_class = RejectedEpisodeSerializer

    @extend_schema(responses=RejectedEpisodeSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the episodes that do not count, as the vendor sees them in a shared report."""
        delivery = access.delivery(self.actor, delivery_id)
        page = self.page(rejections.with_details(rejections.shown(delivery)))
        return self.get_paginated_response(self.rows(rejections.rows(delivery, page)))


class Adjustments(Endpoint):
    serializer_class = LotAdjustmentSerializer

    @extend_schema(responses=LotAdjustmentSerializer(many=True))
    def get(self, request: Request, delivery_id: int) -> Response:
        """List the hours that upheld appeals added to a lot after it was accepted."""
        return self.many(access.delivery(self.actor, delivery_id).adjustments.all())


def _changed(delivery: Delivery, keys: list[int]) -> Response:
    found = finding.listed(delivery.appeals.all()).in_bulk(keys)
    body = ChangedAppealsSerializer({"appeals": [found[pk] for pk in keys]})
    return Response(body.data, status=201)
