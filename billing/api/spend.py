from decimal import Decimal
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billing import access
from billing.api.serializers import money
from billing.exports import spend_sheet
from billing.models import Budget, PurchaseOrder
from billing.rules.invoices import LONGEST_REFERENCE
from billing.rules.spend import Spending
from billing.selectors import spend
from billing.services import budgets
from core.api.base import DocumentField, Download, Endpoint, RevisionField
from procurement.access import admits
from procurement.models import Role


def _amount(help_text: str, **kwargs: Any) -> serializers.DecimalField:
    return serializers.DecimalField(
        14, 2, min_value=Decimal(0), allow_null=True, help_text=help_text, **kwargs
    )


class VendorSpendSerializer(serializers.Serializer[spend.VendorSpend]):
    offer = serializers.IntegerField(source="account.offer.pk")
    vendor = serializers.CharField(source="account.offer")
    spending = DocumentField(Spending)
    forecast_yield = serializers.DecimalField(
        None, 6, source="usable_share", allow_null=True, help_text="A fraction: 0.8 is 80%."
    )
    yield_source = serializers.CharField(help_text="delivered, piloted, committed or assumed.")
    undeducted_deposit = money(source="account.undeducted_deposit")
    is_in_total = serializers.BooleanField(help_text="False without an exchange rate.")


class PurchaseSpendSerializer(serializers.Serializer[spend.PurchaseSpend]):
    total = DocumentField(Spending)
    vendors = VendorSpendSerializer(many=True, help_text="Those with a contract or a pilot.")


class BudgetInput(serializers.Serializer[Any]):
    amount = _amount("In the purchase's currency, before tax. Null for no budget.")
    revision = RevisionField()


class BudgetSerializer(BudgetInput):
    currency = serializers.CharField()


class PurchaseOrderInput(serializers.Serializer[Any]):
    number = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_REFERENCE)
    deposit = _amount("In the contract's currency.", default=None)
    pilot_fee = _amount("Null follows the offer. 0 if it is free.", default=None)
    revision = RevisionField()


class PurchaseOrderSerializer(PurchaseOrderInput):
    offer = serializers.IntegerField(source="offer_id")


@admits(Role.FINANCE)
class Spend(Endpoint):
    serializer_class = PurchaseSpendSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read what is budgeted, committed, accepted, invoiced, paid, owed and forecast."""
        return self.one(spend.of_purchase(access.purchase(self.actor, purchase_id)))


@admits(Role.FINANCE)
class Sheet(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download a purchase's spend, invoices and accepted lots as a workbook."""
        return spend_sheet.download(spend.of_purchase(access.purchase(self.actor, purchase_id)))


@admits(Role.FINANCE)
class PurchaseBudget(Endpoint):
    serializer_class = BudgetSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read a purchase's budget."""
        return self.one(Budget.of(access.purchase(self.actor, purchase_id)))

    @extend_schema(request=BudgetInput)
    def put(self, request: Request, purchase_id: int) -> Response:
        """Set a purchase's budget."""
        purchase = access.purchase(self.actor, purchase_id, *access.HANDLERS)
        body = self.read(BudgetInput)
        return self.one(budgets.set_budget(actor=self.actor, purchase=purchase, **body))


@admits(Role.FINANCE)
class OfferPurchaseOrder(Endpoint):
    serializer_class = PurchaseOrderSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read the purchase order number, deposit and pilot's fee agreed with a vendor."""
        return self.one(PurchaseOrder.of(access.account(self.actor, offer_id).offer))

    @extend_schema(request=PurchaseOrderInput)
    def put(self, request: Request, offer_id: int) -> Response:
        """Record the purchase order number, deposit and pilot's fee agreed with a vendor."""
        offer = access.account(self.actor, offer_id, *access.HANDLERS).offer
        body = self.read(PurchaseOrderInput)
        return self.one(budgets.set_purchase_order(actor=self.actor, offer=offer, **body))
