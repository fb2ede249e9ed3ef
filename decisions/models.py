import json
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import AppendOnlyModel, Job, StoredFile, User
from decisions.rules.debrief import DebriefLetter, outcome
from decisions.rules.further_orders import FurtherOrderContent
from decisions.rules.snapshot import DecisionContent, Order
from procurement.models import Offer, Purchase
from procurement.rules.gates import Result, effect


class ProposalDraft(models.Model):
    """What the lead has typed so far, gaps and all. It outlives a refusal, for the next try."""

    purchase = models.OneToOneField(Purchase, models.PROTECT, related_name="proposal_draft")
    #: By the names of the form's fields.
    typed = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return "Draft proposal"


class DecisionManager(models.Manager["Decision"]):
    def get_queryset(self) -> models.QuerySet["Decision"]:
        # The text runs to hundreds of kilobytes, and no list needs it.
        return super().get_queryset().defer("text").select_related("author", "job", "record")


class Decision(models.Model):
    """A proposal, frozen with all that it rests on. It is never edited, only proposed anew."""

    class State(models.TextChoices):
        PROPOSED = "proposed", "Waiting for signatures"
        SEALING = "sealing", "Being sealed"
        SEALED = "sealed", "Signed and sealed"
        REFUSED = "refused", "Refused"
        WITHDRAWN = "withdrawn", "Withdrawn"
        VOID = "void", "Void"

    class Kind(models.TextChoices):
        AWARD = "award", "Proposal"
        #: More hours on a running contract. The purchase stays signed meanwhile.
        FURTHER_ORDER = "further_order", "Further order"

    LIVE = (State.PROPOSED, State.SEALING)

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="decisions")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED)
    #: Its `content` or `further_order` in canonical JSON: what `content_hash` is the hash of.
    text = models.TextField()
    content_hash = models.CharField(max_length=64)
    #: The purchase's whole `Order` once this is sealed, for lists.
    ordered = models.JSONField()
    #: The length of the chain when the content was last found unchanged.
    checked_length = models.PositiveIntegerField(default=0)
    #: The chain's revision when a page last found the same. Signing never relies on it.
    checked_revision = models.PositiveBigIntegerField(null=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    proposed_at = models.DateTimeField(default=timezone.now)
    signers = models.ManyToManyField(User, related_name="+")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    #: Why it was refused, withdrawn or voided.
    end_reason = models.TextField(blank=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.AWARD)
    #: Of what a superseding proposal rests on, less the lots, which go on while it waits.
    evidence_hash = models.CharField(max_length=64, blank=True, default="")
    #: Repeats the content's risks about the schedule, for lists.
    warnings = models.JSONField(default=list)

    objects = DecisionManager()

    class Meta:
        ordering = ["purchase_id", "number"]
        constraints = [
            models.UniqueConstraint(name="decision_number", fields=["purchase", "number"]),
            models.UniqueConstraint(
                name="one_live_decision",
                fields=["purchase"],
                condition=Q(state__in=["proposed", "sealing"]),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def get_absolute_url(self) -> str:
        if self.is_further_order:
            return reverse("further_order", args=[self.pk])
        return reverse("decision", args=[self.purchase_id])

    @property
    def is_further_order(self) -> bool:
        return self.kind == self.Kind.FURTHER_ORDER

    @cached_property
    def further_order(self) -> FurtherOrderContent:
        return FurtherOrderContent.model_validate(json.loads(self.text))

    @property
    def headline(self) -> str:
        return self.further_order.headline if self.is_further_order else self.order.headline

    @cached_property
    def content(self) -> DecisionContent:
        return DecisionContent.model_validate(json.loads(self.text))

    @property
    def rules(self) -> int:
        """The version of its methods. It can be read even if the rest of the content cannot."""
        return json.loads(self.text)["rules"]

    @cached_property
    def order(self) -> Order:
        return Order.model_validate(self.ordered)

    @property
    def reference(self) -> str:
        return f"TG-{self.purchase_id:04}-{self.number}"

    @property
    def is_live(self) -> bool:
        return self.state in self.LIVE

    @property
    def awaited(self) -> list[User]:
        answered = {approval.person_id for approval in self.approvals.all()}
        return [person for person in self.signers.all() if person.pk not in answered]

    def is_told_to(self, offer: Offer) -> bool:
        """Whether the vendor's last letter gives this outcome, and not a superseded one."""
        letters = list(offer.debriefs.all())
        return bool(letters) and letters[-1].content["outcome"] == outcome(self.order, offer.pk)


class Approval(AppendOnlyModel):
    """One approver's answer, given after showing again who they are."""

    decision = models.ForeignKey(Decision, models.PROTECT, related_name="approvals")
    person = models.ForeignKey(User, models.PROTECT, related_name="+")
    #: False for a refusal.
    signed = models.BooleanField()
    comment = models.TextField(blank=True)
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="one_answer_a_signer", fields=["decision", "person"]),
            models.CheckConstraint(
                name="refusal_has_a_comment", condition=Q(signed=True) | ~Q(comment="")
            ),
        ]

    def __str__(self) -> str:
        return f"{self.person} {'signed' if self.signed else 'refused'}"


class Record(AppendOnlyModel):
    """The one sealed PDF of a decision."""

    decision = models.OneToOneField(Decision, models.PROTECT, related_name="record")
    file = models.OneToOneField(StoredFile, models.PROTECT, related_name="+")
    supersedes = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="superseded_by"
    )
    sealed_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Record {self.decision.reference}"

    def get_absolute_url(self) -> str:
        return reverse("record_pdf", args=[self.pk])

    @cached_property
    def successor(self) -> "Record | None":
        """The record that took its place. A further order goes with the record that it adds to."""
        if not self.decision.is_further_order:
            return getattr(self, "superseded_by", None)
        later = Record.objects.filter(decision__purchase=self.decision.purchase_id, pk__gt=self.pk)
        return later.exclude(supersedes=None).first()


class Statement(models.Model):
    """A sealed PDF that needs no approver: an erratum to a record, or else the audit trail."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="statements")
    corrects = models.ForeignKey(Record, models.PROTECT, null=True, related_name="errata")
    reference = models.CharField(max_length=40, unique=True)
    correction = models.TextField(blank=True)
    #: It states the chain up to and including the entry that asked for it.
    chain_length = models.PositiveIntegerField()
    issued_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    issued_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    file = models.OneToOneField(StoredFile, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{'Erratum' if self.corrects_id else 'Audit trail'} {self.reference}"

    def get_absolute_url(self) -> str:
        return reverse("statement_pdf", args=[self.pk])


class Debrief(AppendOnlyModel):
    """A letter as it was released to one vendor. A later one takes its place."""

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="debriefs")
    record = models.ForeignKey(Record, models.PROTECT, related_name="debriefs")
    content = models.JSONField()
    released_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    released_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Debrief for {self.offer}"

    @property
    def letter(self) -> DebriefLetter:
        return DebriefLetter.model_validate(self.content)


class EarlierJudgement(models.Model):
    """A gate's result in the purchase that this one was started from. It decides nothing here."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="earlier_judgements")
    #: The earlier purchase's title. This one's members may have no role in it.
    source = models.CharField(max_length=200)
    gate = models.PositiveSmallIntegerField()
    result = models.CharField(max_length=20, choices=[(r.value, r.label) for r in Result])
    note = models.TextField(blank=True)
    is_condition = models.BooleanField(default=False)
    judged_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    judged_at = models.DateTimeField()

    class Meta:
        ordering = ["offer_id", "gate"]
        constraints = [
            models.UniqueConstraint(name="one_earlier_result_a_gate", fields=["offer", "gate"])
        ]

    def __str__(self) -> str:
        return f"Gate {self.gate} in {self.source}"

    @property
    def tone(self) -> str:
        return effect(Result(self.result), needs_actions=False).tone


class EarlierEvidence(models.Model):
    """A file on which an earlier result rested."""

    judgement = models.ForeignKey(EarlierJudgement, models.CASCADE, related_name="evidence")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    added_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file.name

    def get_absolute_url(self) -> str:
        return reverse("earlier_evidence", args=[self.pk])
