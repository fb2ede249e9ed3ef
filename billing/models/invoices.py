from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from billing.rules.invoices import KINDS, LONGEST_REFERENCE
from billing.rules.matching import Billed
from core.models import AppendOnlyModel, StoredFile, User
from pilots.models import Delivery
from procurement.models import Offer


class Invoice(models.Model):
    """An invoice or a credit note. What was entered never changes: a wrong one is made void."""

    class State(models.TextChoices):
        RECEIVED = "received", "Received"
        QUERIED = "queried", "Queried"
        APPROVED = "approved", "Approved"
        PAID = "paid", "Paid"
        VOID = "void", "Void"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="invoices")
    #: For a credit note: the invoice that it lowers.
    credits = models.ForeignKey("self", models.PROTECT, null=True, related_name="credit_notes")
    number = models.CharField(max_length=LONGEST_REFERENCE)
    #: From `rules.invoices.comparable`. Credit notes may be numbered in a series of their own.
    number_key = models.TextField()
    date = models.DateField()
    due_date = models.DateField(null=True)
    currency = models.CharField(max_length=3)
    po_number = models.CharField(max_length=LONGEST_REFERENCE, blank=True)
    note = models.TextField(blank=True)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=20, choices=State, default=State.RECEIVED)
    paid_on = models.DateField(null=True)
    #: None where the vendor entered it.
    entered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    entered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                name="invoice_number_once",
                fields=["offer", "number_key"],
                condition=~Q(state="void"),
            ),
            models.CheckConstraint(
                name="paid_invoice_has_its_day",
                condition=Q(state="paid") & ~Q(paid_on=None) | ~Q(state="paid") & Q(paid_on=None),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.noun.capitalize()} {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("invoice", args=[self.pk])

    @property
    def is_credit_note(self) -> bool:
        return self.credits_id is not None

    @property
    def noun(self) -> str:
        return "credit note" if self.is_credit_note else "invoice"

    @property
    def in_words(self) -> str:
        """For the middle of a sentence."""
        return f"{self.noun} {self.number} from {self.offer}"

    @property
    def total(self) -> Decimal:
        """Negative for a credit note."""
        return sum((line.amount for line in self.lines.all()), Decimal("0.00"))

    @property
    def is_void(self) -> bool:
        return self.state == self.State.VOID

    @property
    def is_approved(self) -> bool:
        return self.state in (self.State.APPROVED, self.State.PAID)

    @property
    def is_undecided(self) -> bool:
        return self.state in (self.State.RECEIVED, self.State.QUERIED)

    @property
    def is_overdue(self) -> bool:
        is_unpaid = self.state not in (self.State.PAID, self.State.VOID)
        return is_unpaid and self.due_date is not None and self.due_date < timezone.localdate()

    @property
    def state_label(self) -> str:
        is_settled = self.is_credit_note and self.state == self.State.PAID
        return "Settled" if is_settled else self.get_state_display()

    @property
    def tone(self) -> str:
        tones = {"queried": "warn", "approved": "info", "paid": "good", "void": "off"}
        return tones.get(self.state, "busy")


class InvoiceLine(AppendOnlyModel):
    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="lines")
    kind = models.CharField(max_length=20, choices=KINDS)
    lot = models.ForeignKey(Delivery, models.PROTECT, null=True, related_name="+")
    description = models.CharField(max_length=200, blank=True)
    quantity = models.DecimalField(max_digits=15, decimal_places=6, null=True)
    #: Negative where it lowers what the buyer pays.
    amount = models.DecimalField(max_digits=14, decimal_places=2)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} on {self.invoice}"

    @property
    def billed(self) -> Billed:
        return Billed(self.lot_id, self.kind, abs(self.amount), self.quantity)


class InvoiceEvent(AppendOnlyModel):
    """What was done with an invoice after it was entered."""

    class Action(models.TextChoices):
        QUERIED = "queried", "Queried"
        ANSWERED = "answered", "Answered"
        APPROVED = "approved", "Approved"
        PAID = "paid", "Marked as paid"
        VOIDED = "voided", "Made void"
        REOPENED = "reopened", "To be approved again"

    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="events")
    action = models.CharField(max_length=20, choices=Action)
    note = models.TextField(blank=True)
    #: None for the vendor.
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.invoice}: {self.get_action_display().lower()}"

    @property
    def note_for_vendor(self) -> str:
        """Why an invoice was approved stays with the team."""
        return "" if self.action == self.Action.APPROVED else self.note
