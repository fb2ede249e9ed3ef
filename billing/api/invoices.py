from typing import Any, get_args

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from billing import access
from billing.api.serializers import InvoiceSerializer, UnbilledLineSerializer, money
from billing.models import Invoice
from billing.rules.invoices import NewInvoice
from billing.rules.matching import Verdict
from billing.selectors import accounts
from billing.selectors.accounts import Account, MatchedInvoice
from billing.services import approval, entry
from core.api.base import Download, Endpoint, ReasonInput
from core.api.queries import Filter, by_id
from core.db.prefetching import prefetch
from core.http.requests import download
from procurement.access import admits
from procurement.models import Role

DETAILS = ("invoices__events", "invoices__file")
EXAMPLES = [
    OpenApiExample(
        "An invoice for one lot",
        {
            "number": "INV-1042",
            "date": "2027-03-01",
            "lines": [
                {"kind": "capture", "lot": 7, "amount": "4000.00"},
                {"kind": "qa", "lot": 7, "amount": "500.00"},
            ],
        },
        request_only=True,
    ),
    OpenApiExample(
        "A credit note for invoice 3",
        {
            "number": "CN-12",
            "date": "2027-03-08",
            "credits": 3,
            "lines": [{"kind": "capture", "lot": 7, "amount": "800.00"}],
        },
        request_only=True,
    ),
]


class InvoiceApprovalInput(serializers.Serializer[Any]):
    reason = serializers.CharField(
        default="", allow_blank=True, help_text="What you checked. Needed if it is `unchecked`."
    )


class InvoicePaymentInput(serializers.Serializer[Any]):
    paid_on = serializers.DateField(required=False, help_text="Today, if left out.")
    reference = serializers.CharField(default="", allow_blank=True, max_length=200)
    amount = money("If given, it must be the `net_total`.", required=False)


class InvoiceFileInput(serializers.Serializer[Any]):
    file = serializers.FileField()


class InvoiceFilter(Filter):
    offer = by_id("A vendor's offer.")
    state = serializers.ChoiceField(Invoice.State.choices)
    match = serializers.ChoiceField(get_args(Verdict))

    def narrow(self, items: Any, wanted: dict[str, Any]) -> list[MatchedInvoice]:
        def facts(each: MatchedInvoice) -> dict[str, object]:
            invoice = each.invoice
            return {"offer": invoice.offer_id, "state": invoice.state, "match": each.verdict}

        return [each for each in items if wanted.items() <= facts(each).items()]


class InvoiceEndpoint(Endpoint):
    serializer_class = InvoiceSerializer

    def handled(self, invoice_id: int) -> Invoice:
        return access.invoice(self.actor, invoice_id, *access.HANDLERS)

    def answer(self, invoice: Invoice, *, status: int = 200) -> Response:
        account = access.account(self.actor, invoice.offer_id)
        return self.one(account.matched(invoice), status=status)

    def listed(self, found: list[Account]) -> Response:
        prefetch([each.offer for each in found], *DETAILS)
        rows = [each for account in found for each in account.invoices]
        return self.many(sorted(rows, key=lambda each: each.invoice.pk))


@admits(Role.FINANCE)
class Invoices(InvoiceEndpoint):
    query_class = InvoiceFilter

    @extend_schema(responses=InvoiceSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List a purchase's invoices and credit notes, each with its match."""
        return self.listed(accounts.of_purchase(access.purchase(self.actor, purchase_id)))


@admits(Role.FINANCE)
class OfferInvoices(InvoiceEndpoint):
    @extend_schema(responses=InvoiceSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List the invoices and credit notes of a vendor that has a contract or a pilot."""
        return self.listed([access.account(self.actor, offer_id)])

    @extend_schema(request=NewInvoice, responses={201: InvoiceSerializer}, examples=EXAMPLES)
    def post(self, request: Request, offer_id: int) -> Response:
        """Enter a vendor's invoice or credit note.

        `unbilled/` lists lines that you can send as they are. A number that was used before,
        another contract's lot and another currency are refused. An invoice that bills too much,
        a lot twice, or a lot that is not accepted is kept, and its `match` says so. Then add its
        file with `attachment/`, and go on with `approval/` and `payment/`, or with `query/`.
        """
        offer = access.account(self.actor, offer_id, *access.HANDLERS).offer
        made = entry.enter(actor=self.actor, offer=offer, entry=self.read_document(NewInvoice))
        return self.answer(made, status=201)


@admits(Role.FINANCE)
class UnbilledLines(Endpoint):
    serializer_class = UnbilledLineSerializer

    @extend_schema(responses=UnbilledLineSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List what a vendor can still bill: accepted lots' charges, and agreed fees.

        Each result can be sent as a line of a new invoice.
        """
        return self.many(access.account(self.actor, offer_id).unbilled)


@admits(Role.FINANCE)
class OneInvoice(InvoiceEndpoint):
    def get(self, request: Request, invoice_id: int) -> Response:
        """Read an invoice or a credit note, with its match line by line."""
        return self.answer(access.invoice(self.actor, invoice_id))


@admits(Role.FINANCE)
class InvoiceFile(Download):
    def get(self, request: Request, invoice_id: int) -> HttpResponseBase:
        """Download an invoice's file."""
        return download(access.file_of(access.invoice(self.actor, invoice_id)))


@admits(Role.FINANCE)
class Attachment(InvoiceEndpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=InvoiceFileInput)
    def post(self, request: Request, invoice_id: int) -> Response:
        """Add the file of an invoice that has none."""
        invoice, upload = self.handled(invoice_id), self.read(InvoiceFileInput)["file"]
        return self.answer(entry.attach(actor=self.actor, invoice=invoice, upload=upload))


@admits(Role.FINANCE)
class Approval(InvoiceEndpoint):
    @extend_schema(request=InvoiceApprovalInput)
    def post(self, request: Request, invoice_id: int) -> Response:
        """Approve an invoice. It is refused while its `match` is `waiting` or `mismatch`."""
        invoice, body = self.handled(invoice_id), self.read(InvoiceApprovalInput)
        return self.answer(approval.approve(actor=self.actor, invoice=invoice, **body))


@admits(Role.FINANCE)
class InvoiceQuery(InvoiceEndpoint):
    @extend_schema(request=ReasonInput)
    def post(self, request: Request, invoice_id: int) -> Response:
        """Query an unpaid invoice. The vendor is sent the reason. You can approve it later."""
        invoice, body = self.handled(invoice_id), self.read(ReasonInput)
        return self.answer(approval.query(actor=self.actor, invoice=invoice, **body))


@admits(Role.FINANCE)
class Payment(InvoiceEndpoint):
    @extend_schema(request=InvoicePaymentInput)
    def post(self, request: Request, invoice_id: int) -> Response:
        """Mark an approved invoice as paid. This is final, and settles its credit notes too."""
        invoice, body = self.handled(invoice_id), self.read(InvoicePaymentInput)
        return self.answer(approval.pay(actor=self.actor, invoice=invoice, **body))


@admits(Role.FINANCE)
class Void(InvoiceEndpoint):
    @extend_schema(request=ReasonInput)
    def post(self, request: Request, invoice_id: int) -> Response:
        """Make an unpaid invoice void. Its number and its lots can then be used again."""
        invoice, body = self.handled(invoice_id), self.read(ReasonInput)
        return self.answer(approval.void(actor=self.actor, invoice=invoice, **body))
