"""The calculators of the planning pages. They store nothing."""

from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Endpoint
from procurement.rules import planning


def _number(least: Decimal = planning.LEAST, **kwargs: Any) -> serializers.DecimalField:
    return serializers.DecimalField(18, 6, min_value=least, **kwargs)


class AdviceInput(serializers.Serializer[Any]):
    hours = _number()
    budget = _number(Decimal(0), help_text="USD a year.")
    shortlist = serializers.IntegerField(min_value=0, default=0)
    can_pilot = serializers.BooleanField(default=True)
    open_data = serializers.BooleanField(default=False)


class DiagnosisInput(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            key: serializers.BooleanField(allow_null=True, default=None, help_text=question)
            for key, (question, _) in planning.SYMPTOMS.items()
        }


class QaInput(serializers.Serializer[Any]):
    monthly_hours = _number()
    vendors = serializers.IntegerField(min_value=1, default=1)


class RigInput(serializers.Serializer[Any]):
    price = _number(Decimal(0))
    months = serializers.IntegerField(min_value=1, max_value=600)
    days = serializers.IntegerField(min_value=1, max_value=31)
    shifts = serializers.IntegerField(min_value=1, max_value=24)
    hours = _number(help_text="Of one shift.")
    utilisation = _number(max_value=Decimal(100), help_text="A percentage.")


class Approach(Endpoint):
    @extend_schema(request=AdviceInput, responses=planning.Advice)
    def post(self, request: Request) -> Response:
        """Get advice on which approach suits a purchase."""
        return Response(planning.advise(**self.read(AdviceInput)).to_json())


class Diagnosis(Endpoint):
    @extend_schema(request=DiagnosisInput, responses=planning.Diagnosis)
    def post(self, request: Request) -> Response:
        """Diagnose a way of buying from its symptoms."""
        return Response(planning.diagnose(**self.read(DiagnosisInput)).to_json())


class Qa(Endpoint):
    @extend_schema(request=QaInput, responses=planning.QaStack)
    def post(self, request: Request) -> Response:
        """Get advice on the QA that a volume of data needs."""
        return Response(planning.qa_stack(**self.read(QaInput)).to_json())


class Rig(Endpoint):
    @extend_schema(request=RigInput, responses=planning.RigCost)
    def post(self, request: Request) -> Response:
        """Work out what an hour on your own rig costs."""
        return Response(planning.rig_cost(**self.read(RigInput)).to_json())
