from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import access
from core.api.base import Endpoint, PersonSerializer, RevisionField
from core.api.queries import Filter, containing
from core.services import mail, people
from procurement.access import admits
from procurement.models import Role
from procurement.services import team


class InvitationInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=120)
    email = serializers.EmailField(max_length=254)
    is_admin = serializers.BooleanField(default=False)


class PersonInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=120)
    is_admin = serializers.BooleanField()
    revision = RevisionField()


class AddressInput(serializers.Serializer[Any]):
    email = serializers.EmailField(max_length=254, required=False, help_text="To correct it.")


class ActivationInput(serializers.Serializer[Any]):
    active = serializers.BooleanField()


class MailChoiceSerializer(serializers.Serializer[Any]):
    wants_mail = serializers.BooleanField()


class LinkSerializer(serializers.Serializer[people.Link]):
    url = serializers.URLField()
    expires_at = serializers.DateTimeField()


class InvitationSerializer(serializers.Serializer[people.Invitation]):
    person = PersonSerializer()
    link = LinkSerializer()
    mail = serializers.ChoiceField(mail.Outcome.choices)


class PersonFilter(Filter):
    name = containing("name")
    email = serializers.EmailField(source="email__iexact")
    is_admin = serializers.BooleanField()
    is_active = serializers.BooleanField(help_text="Only an administrator sees those who left.")


@admits(Role.FINANCE, Role.COUNSEL)
class Me(Endpoint):
    serializer_class = PersonSerializer

    def get(self, request: Request) -> Response:
        """Read the owner of the token."""
        return self.one(self.actor)


@admits(Role.FINANCE, Role.COUNSEL)
class MyMail(Endpoint):
    serializer_class = MailChoiceSerializer

    def get(self, request: Request) -> Response:
        """Read whether you are mailed when something waits for you."""
        return self.one(self.actor)

    def put(self, request: Request) -> Response:
        """Choose whether you are mailed when something waits for you."""
        people.choose_mail(actor=self.actor, wanted=self.read(MailChoiceSerializer)["wants_mail"])
        return self.one(self.actor)


class People(Endpoint):
    serializer_class = PersonSerializer
    query_class = PersonFilter

    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List people, by name."""
        return self.many(access.people(self.actor))

    @extend_schema(request=InvitationInput, responses={201: InvitationSerializer})
    def post(self, request: Request) -> Response:
        """Invite somebody. The link cannot be read again."""
        access.require_admin(self.actor)
        invitation = people.invite(actor=self.actor, **self.read(InvitationInput))
        return Response(InvitationSerializer(invitation).data, status=201)


class Person(Endpoint):
    serializer_class = PersonSerializer

    def get(self, request: Request, person_id: int) -> Response:
        """Read a person."""
        return self.one(get_object_or_404(access.people(self.actor), pk=person_id))

    @extend_schema(request=PersonInput)
    def put(self, request: Request, person_id: int) -> Response:
        """Rename somebody, or change whether they are an administrator."""
        person = access.managed_person(self.actor, person_id)
        people.edit(actor=self.actor, person=person, **self.read(PersonInput))
        return self.one(person)


class Activation(Endpoint):
    serializer_class = PersonSerializer

    @extend_schema(request=ActivationInput)
    def put(self, request: Request, person_id: int) -> Response:
        """Deactivate or reactivate somebody. What they did stays."""
        person = access.managed_person(self.actor, person_id)
        people.set_active(actor=self.actor, person=person, **self.read(ActivationInput))
        return self.one(person)


class Invitation(Endpoint):
    serializer_class = InvitationSerializer

    @extend_schema(request=AddressInput, responses={201: InvitationSerializer})
    def post(self, request: Request, person_id: int) -> Response:
        """Replace the invitation of somebody who has not joined."""
        person = access.managed_person(self.actor, person_id)
        invitation = people.invite_again(actor=self.actor, person=person, **self.read(AddressInput))
        return self.one(invitation, status=201)


class PasswordReset(Endpoint):
    serializer_class = LinkSerializer

    @extend_schema(request=None, responses={201: LinkSerializer})
    def post(self, request: Request, person_id: int) -> Response:
        """Make a reset link. This is logged in each of the person's purchases."""
        person = access.managed_person(self.actor, person_id)
        return self.one(team.reset_password(actor=self.actor, person=person), status=201)
