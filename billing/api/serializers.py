from typing import Any, get_args

from rest_framework import serializers

from billing.models import Invoice, InvoiceEvent
from billing.rules.invoices import KINDS
from billing.rules.matching import LineMatch, Status, Unbilled, Verdict
from billing.selectors.accounts import MatchedInvoice, MatchedLine
from core.api.base import FileSerializer


def money(help_text: str = "", **kwargs: Any) -> serializers.DecimalField:
    return serializers.DecimalField(None, 2, help_text=help_text or None, **kwargs)


class InvoiceLineMatchSerializer(serializers.Serializer[LineMatch]):
    status = serializers.ChoiceField(
        get_args(Status),
        help_text="`waiting`: its lot is not accepted yet. `unchecked`: nothing agreed covers it, "
        "so approval needs a reason. `too_high`, `duplicate` and `not_billable` block approval.",
    )
    expected = money("The most that the line may bill, where that is known.", allow_null=True)
    note = serializers.CharField()


class InvoiceLineSerializer(serializers.Serializer[MatchedLine]):
    kind = serializers.ChoiceField(list(KINDS), source="line.kind")
    lot = serializers.IntegerField(source="line.lot_id", allow_null=True)
    title = serializers.CharField()
    description = serializers.CharField(source="line.description")
    quantity = serializers.DecimalField(None, 6, source="line.quantity", allow_null=True)
    amount = money("Negative where it lowers what you pay.", source="line.amount")
    credited = money("What credit notes have taken off it.")
    match = InvoiceLineMatchSerializer(
        allow_null=True, help_text="Null on a credit note, and on a void invoice."
    )


class InvoiceEventSerializer(serializers.ModelSerializer[InvoiceEvent]):
    class Meta:
        model = InvoiceEvent
        fields = ["action", "note", "made_by", "made_at"]


class InvoiceSerializer(serializers.Serializer[MatchedInvoice]):
    id = serializers.IntegerField(source="invoice.pk")
    offer = serializers.IntegerField(source="invoice.offer_id")
    vendor = serializers.CharField(source="invoice.offer")
    number = serializers.CharField(source="invoice.number")
    date = serializers.DateField(source="invoice.date")
    due_date = serializers.DateField(source="invoice.due_date", allow_null=True)
    currency = serializers.CharField(source="invoice.currency")
    po_number = serializers.CharField(source="invoice.po_number")
    note = serializers.CharField(source="invoice.note")
    credits = serializers.IntegerField(
        source="invoice.credits_id", allow_null=True, help_text="For a credit note: its invoice."
    )
    state = serializers.ChoiceField(Invoice.State.choices, source="invoice.state")
    match = serializers.ChoiceField(
        get_args(Verdict),
        source="verdict",
        allow_null=True,
        help_text="It follows the lots as they stand now. Only `matched` and `unchecked` can be "
        "approved. Null once it is void.",
    )
    problems = serializers.ListField(
        child=serializers.CharField(), help_text="Why it is not `matched`, in words."
    )
    lines = InvoiceLineSerializer(many=True)
    total = money("The sum of its lines. Negative for a credit note.", source="invoice.total")
    net_total = money("The total less its credit notes: what is paid.")
    paid_on = serializers.DateField(source="invoice.paid_on", allow_null=True)
    file = FileSerializer(source="invoice.file", allow_null=True)
    entered_by = serializers.IntegerField(
        source="invoice.entered_by_id", allow_null=True, help_text="Null for the vendor."
    )
    entered_at = serializers.DateTimeField(source="invoice.entered_at")
    events = InvoiceEventSerializer(source="invoice.events", many=True)


class UnbilledLineSerializer(serializers.Serializer[Unbilled]):
    kind = serializers.ChoiceField(list(KINDS))
    lot = serializers.IntegerField(allow_null=True)
    amount = money()
    description = serializers.CharField()
