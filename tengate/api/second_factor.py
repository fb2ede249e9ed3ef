"""What an administrator does about second factors. People set up their own in the browser."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import access
from core.api.base import Endpoint
from core.services import second_factor
from procurement.services import team


class SignInPolicySerializer(serializers.Serializer[Any]):
    second_factor_required = serializers.BooleanField()


class SignInPolicy(Endpoint):
    serializer_class = SignInPolicySerializer

    def get(self, request: Request) -> Response:
        """Read whether everybody needs a second factor."""
        return self.one(self.actor)

    def put(self, request: Request) -> Response:
        """Require a second factor, or stop. Until somebody has one, their tokens get 403."""
        access.require_admin(self.actor)
        required = self.read(SignInPolicySerializer)["second_factor_required"]
        second_factor.set_required(actor=self.actor, required=required)
        return self.one(self.actor)


class SecondFactorReset(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, person_id: int) -> Response:
        """Reset a lost second factor. This is logged in each of the person's purchases."""
        person = access.managed_person(self.actor, person_id)
        team.reset_second_factor(actor=self.actor, person=person)
        return Response(status=204)
