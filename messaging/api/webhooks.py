from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint, RevisionField
from core.api.queries import Filter
from messaging.access import webhooks as access
from messaging.models import Attempt, Destination, Message, Sharing
from messaging.rules.events import TYPES
from messaging.services import destinations
from procurement import access as purchases
from procurement.models import Role


def event_types(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(list(TYPES)), **kwargs)


class NewDestinationInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=120)
    kind = serializers.ChoiceField(Destination.Kind.choices)
    url = serializers.CharField(help_text="It can be neither read nor changed later.")
    events = event_types(required=False, help_text="By default, all.")


class DestinationChangeInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=120)
    events = event_types()
    is_active = serializers.BooleanField()
    revision = RevisionField()


class SharingInput(serializers.Serializer[Any]):
    level = serializers.ChoiceField(Sharing.Level.choices)


class DestinationSerializer(serializers.ModelSerializer[Destination]):
    events = event_types()
    revision = RevisionField()

    class Meta:
        model = Destination
        fields = ["id", "name", "kind", "host", "events", "is_active", "created_at", "revision"]


class DestinationWithSecretSerializer(DestinationSerializer):
    secret = serializers.CharField(help_text="Given only this once. Empty for Slack.")

    class Meta(DestinationSerializer.Meta):
        fields = [*DestinationSerializer.Meta.fields, "secret"]


class SharingSerializer(serializers.ModelSerializer[Destination]):
    level = serializers.ChoiceField(Sharing.Level.choices)

    class Meta:
        model = Destination
        fields = ["id", "name", "kind", "host", "is_active", "level"]


class MessageAttemptSerializer(serializers.ModelSerializer[Attempt]):
    class Meta:
        model = Attempt
        fields = ["at", "status", "outcome"]


class LoggedMessageSerializer(serializers.ModelSerializer[Message]):
    webhook_id = serializers.CharField()
    attempts = MessageAttemptSerializer(many=True)

    class Meta:
        model = Message
        fields = ["id", "webhook_id", "type", "purchase", "state", "created_at", "attempts"]


class PurchaseMessageSerializer(serializers.ModelSerializer[Message]):
    class Meta:
        model = Message
        fields = ["id", "destination", "type", "text", "has_details", "state", "created_at"]


class MessageFilter(Filter):
    state = serializers.ChoiceField(Message.State.choices)


class Destinations(Endpoint):
    serializer_class = DestinationSerializer

    @extend_schema(responses=DestinationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the addresses that get webhooks or Slack messages."""
        return self.many(access.destinations(self.actor))

    @extend_schema(request=NewDestinationInput, responses={201: DestinationWithSecretSerializer})
    def post(self, request: Request) -> Response:
        """Add an address."""
        access.require_admin(self.actor)
        made = destinations.add(actor=self.actor, **self.read(NewDestinationInput))
        return Response(DestinationWithSecretSerializer(made).data, status=201)


class OneDestination(Endpoint):
    serializer_class = DestinationSerializer

    def get(self, request: Request, destination_id: int) -> Response:
        """Read an address's settings."""
        return self.one(access.destination(self.actor, destination_id))

    @extend_schema(request=DestinationChangeInput)
    def put(self, request: Request, destination_id: int) -> Response:
        """Rename or pause an address, or choose its events."""
        found = access.destination(self.actor, destination_id)
        wanted = self.read(DestinationChangeInput)
        return self.one(destinations.change(actor=self.actor, destination=found, **wanted))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, destination_id: int) -> Response:
        """Remove an address, with its log."""
        found = access.destination(self.actor, destination_id)
        destinations.remove(actor=self.actor, destination=found)
        return Response(status=204)


class Secret(Endpoint):
    serializer_class = DestinationWithSecretSerializer

    @extend_schema(request=None)
    def post(self, request: Request, destination_id: int) -> Response:
        """Replace a webhook's secret. The old one also signs for 24 hours."""
        found = access.destination(self.actor, destination_id)
        return self.one(destinations.replace_secret(actor=self.actor, destination=found))


class TestMessage(Endpoint):
    serializer_class = LoggedMessageSerializer

    @extend_schema(request=None, responses={202: LoggedMessageSerializer})
    def post(self, request: Request, destination_id: int) -> Response:
        """Send a test message. Its outcome appears in the log."""
        found = access.destination(self.actor, destination_id)
        return self.one(destinations.send_test(actor=self.actor, destination=found), status=202)


class Log(Endpoint):
    serializer_class = LoggedMessageSerializer
    query_class = MessageFilter

    @extend_schema(responses=LoggedMessageSerializer(many=True))
    def get(self, request: Request, destination_id: int) -> Response:
        """List the messages to an address and their attempts, newest first."""
        return self.many(access.log(self.actor, access.destination(self.actor, destination_id)))


class Retry(Endpoint):
    serializer_class = LoggedMessageSerializer

    @extend_schema(request=None, responses={202: LoggedMessageSerializer})
    def post(self, request: Request, message_id: int) -> Response:
        """Send a message again now, with the same id."""
        message = access.message(self.actor, message_id)
        return self.one(destinations.send_again(actor=self.actor, message=message), status=202)


class PurchaseMessages(Endpoint):
    serializer_class = PurchaseMessageSerializer
    query_class = MessageFilter

    @extend_schema(responses=PurchaseMessageSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the messages about a purchase, newest first."""
        return self.many(access.sent_about(self.actor, purchases.purchase(self.actor, purchase_id)))


class Sharings(Endpoint):
    serializer_class = SharingSerializer

    @extend_schema(responses=SharingSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List the addresses, with what each is told about a purchase."""
        return self.many(access.audiences(self.actor, purchases.purchase(self.actor, purchase_id)))


class OneSharing(Endpoint):
    serializer_class = SharingSerializer

    @extend_schema(request=SharingInput)
    def put(self, request: Request, purchase_id: int, destination_id: int) -> Response:
        """Choose what an address is told about a purchase."""
        purchase = purchases.purchase(self.actor, purchase_id, Role.LEAD)
        audiences = access.audiences(self.actor, purchase)
        found = get_object_or_404(audiences, pk=destination_id)
        level = self.read(SharingInput)["level"]
        destinations.share(actor=self.actor, purchase=purchase, destination=found, level=level)
        return self.one(audiences.get(pk=found.pk))
