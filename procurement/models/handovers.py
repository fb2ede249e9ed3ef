"""What the later stages hand to one another. The apps above write these rows."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.models import AppendOnlyModel, User
from procurement.models.offers import Offer
from procurement.models.purchases import Purchase
from procurement.rules import gates
from procurement.rules.spec import Level
from procurement.rules.terms import Terms


class Criteria(AppendOnlyModel):
    """The lock on gate levels and rubric, which comes before any offer is read."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="criteria_versions")
    number = models.PositiveIntegerField()
    required_gates = models.JSONField()
    #: Blank where the approach has no scoring.
    rubric_hash = models.CharField(max_length=64, blank=True)
    locked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    locked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["purchase_id", "number"]
        constraints = [
            models.UniqueConstraint(name="criteria_number", fields=["purchase", "number"])
        ]

    def __str__(self) -> str:
        return f"Criteria, version {self.number}"

    @property
    def gate_levels(self) -> dict[int, Level]:
        return {
            gate: Level.REQUIRED if gate in self.required_gates else Level.PREFERRED
            for gate in gates.NUMBERS
        }


class Declaration(models.Model):
    """Whether a scorer has an interest in a vendor. They must declare to read the offer."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="declarations")
    person = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: Blank for none.
    conflict = models.TextField(blank=True)
    declared_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(name="one_declaration", fields=["offer", "person"])]

    def __str__(self) -> str:
        return f"{self.person} on {self.offer}"


class Measurement(models.Model):
    """The latest figure for one requirement, taken from a vendor's own data."""

    class Source(models.TextChoices):
        SAMPLE = "sample", "Sample"
        PILOT = "pilot", "Pilot"
        LOTS = "lots", "Delivered lots"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="measurements")
    source = models.CharField(max_length=20, choices=Source)
    #: The requirement's key. A percentage is 85 with the unit "%", as in the spec.
    requirement = models.CharField(max_length=60)
    value = models.DecimalField(max_digits=15, decimal_places=6, null=True)
    low = models.DecimalField(max_digits=15, decimal_places=6, null=True)
    high = models.DecimalField(max_digits=15, decimal_places=6, null=True)
    unit = models.CharField(max_length=30, blank=True)
    #: In place of `value`, for a requirement that lists options.
    options = models.JSONField(default=list)
    #: Set by whoever measured, who knows the method's uncertainty. None: it cannot tell.
    meets_limit = models.BooleanField(null=True)
    #: It rests on the vendor's own QA sheet.
    self_reported = models.BooleanField(default=False)
    measured_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_measurement", fields=["offer", "source", "requirement"]
            )
        ]

    def __str__(self) -> str:
        return f"{self.requirement} of {self.offer}"


class Contract(models.Model):
    """One version of a vendor's contract: the terms that a sealed record fixed for its lots.

    An offer's rows, in order, are the contract's history. A row's terms never change, and one
    that has ended never runs again. A lot keeps the version under which it was opened.
    """

    class State(models.TextChoices):
        RUNNING = "running", "Running"
        #: A later record changed the terms, so the contract goes on in the next row.
        AMENDED = "amended", "Amended"
        #: A later record did not award this vendor.
        SUPERSEDED = "superseded", "Superseded"
        #: By a lead.
        ENDED = "ended", "Ended"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="contracts")
    content = models.JSONField()
    starts_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    end_reason = models.TextField(blank=True)
    #: The reference of the record that fixed these terms.
    record = models.CharField(max_length=40, blank=True, default="")
    #: What a later record did to it. Blank while it runs, and where a lead ended it.
    replaced = models.CharField(
        max_length=20,
        blank=True,
        default="",
        choices=[(each.value, each.label) for each in (State.AMENDED, State.SUPERSEDED)],
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_contract_in_force", fields=["offer"], condition=Q(ended_at=None)
            ),
            models.CheckConstraint(
                name="replaced_contract_has_ended", condition=Q(replaced="") | ~Q(ended_at=None)
            ),
        ]

    def __str__(self) -> str:
        return f"Contract with {self.offer}"

    @property
    def terms(self) -> Terms:
        return Terms.model_validate(self.content)

    @property
    def state(self) -> "Contract.State":
        if self.ended_at is None:
            return self.State.RUNNING
        return self.State(self.replaced or self.State.ENDED)
