import uuid
from collections import Counter
from decimal import Decimal
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core import canonical
from core.models import StoredFile, User
from core.models.fields import EncryptedField
from core.revisions import revision_of
from pilots.rules.display_words import reworded
from pilots.rules.evidence import PilotInputs
from pilots.rules.lot_terms import LotTerm
from pilots.rules.metrics import PilotResult
from pilots.rules.pipeline import PipelineGate
from pilots.rules.plan import NEARLY_ALL, Plan
from pilots.rules.requirement_results import RequirementResult, judged
from pilots.rules.requirements import Measured
from pilots.rules.tally import Tally, hours
from procurement.models import Contract, Offer, Purchase, SpecVersion


class Delivery(models.Model):
    """A sample, a pilot attempt or a lot: one locked plan, its batches and one verdict."""

    class Kind(models.TextChoices):
        SAMPLE = "sample", "Sample"
        PILOT = "pilot", "Pilot"
        LOT = "lot", "Lot"

    class Verdict(models.TextChoices):
        PASS = "pass", "Pass"
        FAIL = "fail", "Fail"
        INCOMPLETE = "incomplete", "Incomplete"

    class State(models.TextChoices):
        OPEN = "open", "Open"
        SUPERSEDED = "superseded", "Superseded"
        ACCEPTED = "accepted", "Accepted"
        SENT_BACK = "sent_back", "Sent back"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="deliveries")
    kind = models.CharField(max_length=20, choices=Kind)
    number = models.PositiveIntegerField()
    #: For a lot: the terms that it keeps, whatever record comes later.
    contract = models.ForeignKey(Contract, models.PROTECT, null=True, related_name="lots")
    #: For a lot: whether it makes up for hours that earlier lots left owed.
    is_replacement = models.BooleanField(default=False)

    spec = models.ForeignKey(SpecVersion, models.PROTECT, related_name="+")
    planned = models.JSONField()
    #: The names of the checks that are run, enforced or not. An upgrade adds none.
    checks = models.JSONField(default=list)
    #: An `inspection.Profile`.
    profile = models.JSONField(default=dict)
    urdf = models.TextField(blank=True)
    #: Secret, so that no draw can be foreseen. The chain holds its hash.
    seed = models.CharField(max_length=32, default=canonical.new_salt)
    revision = models.PositiveIntegerField(default=1)
    locked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    locked_at = models.DateTimeField(default=timezone.now)

    #: Rises as each judging job starts. One that holds an older number may no longer write.
    judgement = models.PositiveIntegerField(default=0)
    #: The inspection's report without its episodes, with `streams` and `manifest` added.
    report = models.JSONField(default=dict)
    #: Written by `services.results.recompute` alone, so that no page has to add up episodes.
    computed = models.JSONField(default=dict)
    verdict = models.CharField(max_length=20, choices=Verdict, default=Verdict.INCOMPLETE)

    #: Where the vendor first checks its own data: a key of `yield_tree.PLACES`, if it is known.
    earliest_check = models.CharField(max_length=20, blank=True)
    #: Whether the vendor may read the report through their link.
    shared = models.BooleanField(default=False)
    #: None for a lot whose report was shared by deciding on it, at `closed_at`.
    shared_at = models.DateTimeField(null=True)
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    closed_at = models.DateTimeField(null=True)
    closing_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(name="delivery_number", fields=["offer", "kind", "number"]),
            models.CheckConstraint(
                name="only_a_lot_has_a_contract",
                condition=Q(kind="lot") & ~Q(contract=None) | ~Q(kind="lot") & Q(contract=None),
            ),
            models.CheckConstraint(
                name="delivery_closed_by_somebody",
                condition=Q(state="open", closed_at=None, closed_by=None)
                | ~Q(state="open") & ~Q(closed_at=None) & ~Q(closed_by=None),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.offer} · {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("delivery", args=[self.pk])

    @property
    def title(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    @property
    def in_words(self) -> str:
        """For the middle of a sentence."""
        return f"{self.title.lower()} of {self.offer}"

    @property
    def as_subject(self) -> str:
        """For the start of a sentence."""
        return f"{self.title} of {self.offer}"

    @property
    def purchase(self) -> Purchase:
        return self.offer.purchase

    @property
    def is_lot(self) -> bool:
        return self.kind == self.Kind.LOT

    @property
    def is_open(self) -> bool:
        """Whether it can still take data and judgements."""
        if self.state != self.State.OPEN or self.purchase.state == Purchase.State.CANCELLED:
            return False
        return self.is_lot or self.purchase.is_open

    @property
    def plan(self) -> Plan:
        return Plan.model_validate(self.planned)

    @property
    def is_stale(self) -> bool:
        """Whether the spec's requirements were amended after the plan copied them."""
        versions = self.purchase.spec_versions.all()
        mine = next(row.number for row in versions if row.pk == self.spec_id)
        amended = any(row.number > mine and row.amendment_id for row in versions)
        return amended and self.is_open and not self.is_lot

    @property
    def inputs(self) -> PilotInputs:
        return PilotInputs.model_validate(self.computed["inputs"])

    @property
    def result(self) -> PilotResult:
        return PilotResult.model_validate(self.computed["result"])

    @property
    def reasons(self) -> list[str]:
        """Why it does not pass, in the words that pages and reports use."""
        return [reworded(each) for each in self.result.reasons]

    @property
    def measured(self) -> list[Measured]:
        return [Measured.model_validate(item) for item in self.computed["measured"]]

    @property
    def requirement_results(self) -> list[RequirementResult]:
        return judged(self.measured, self.result, self.inputs.breaches)

    @property
    def tally(self) -> Tally:
        return Tally.model_validate(self.computed["tally"])

    @property
    def pipeline_gates(self) -> list[PipelineGate]:
        return [PipelineGate.model_validate(item) for item in self.computed["gates"]]

    @property
    def self_reported(self) -> bool:
        return self.computed["self_reported"]

    @property
    def terms(self) -> list[LotTerm]:
        return [LotTerm.model_validate(item) for item in self.computed["terms"]]

    @property
    def counts_revision(self) -> int:
        return revision_of(self.stage_counts.count(), self.earliest_check)

    @property
    def finding_revisions(self) -> Counter[str]:
        """By condition or term, so that people who judge different ones never collide."""
        return Counter(self.attestations.values_list("condition", flat=True))

    @property
    def gaps(self) -> dict[str, str]:
        """By metric: why evidence that was imported for it does not count."""
        return self.computed["gaps"]

    @property
    def has_outside_audit(self) -> bool:
        """Whether the label accuracy rests on a sample that Tengate did not draw."""
        return self.computed["outside_audit"]

    @property
    def has_labels_to_draw(self) -> bool:
        return self.computed["labels_to_draw"]

    @property
    def verdict_in_words(self) -> str:
        return {"pass": "Passed", "fail": "Failed"}.get(self.verdict, "Incomplete")

    @property
    def is_inspecting(self) -> bool:
        """Whether a batch is yet to be judged in full, also when its jobs have stopped."""
        return self.computed["inspecting"]

    @property
    def is_in_review(self) -> bool:
        review = self.inputs.review
        return review is not None and review.stage != "finished"

    @property
    def hours(self) -> Decimal:
        durations = self.inputs.durations
        return hours(durations.total_s) if durations else Decimal(0)

    @property
    def idle_hours(self) -> Decimal | None:
        return self.tally.idle_hours

    @property
    def max_pause_s(self) -> float | None:
        """The longest pause that counts in full: the plan's, or else the profile's."""
        if self.plan.max_pause_s is not None:
            return float(self.plan.max_pause_s)
        return self.profile.get("thresholds", {}).get("max_pause_s")

    @property
    def is_short(self) -> bool:
        """Whether it is far smaller than planned, which pages and records point out."""
        return 0 < self.hours < self.plan.hours * NEARLY_ALL

    @property
    def is_finished(self) -> bool:
        """Whether the planned hours are in, and have a verdict under the spec in force."""
        unsettled = self.verdict == self.Verdict.INCOMPLETE or self.is_inspecting
        return not (unsettled or self.is_short or self.is_stale)

    @property
    def usable_hours(self) -> Decimal | None:
        share = self.result.metric("yield").value
        return None if share is None else min(round(self.hours * share, 6), self.hours)

    @property
    def adjusted_hours(self) -> Decimal:
        """`hours`, with what appeals added after a lot was accepted. Prefetch `adjustments`."""
        if self.state != self.State.ACCEPTED:
            return self.hours
        return self.hours + sum(each.raw_hours for each in self.adjustments.all())

    @property
    def adjusted_usable_hours(self) -> Decimal | None:
        """`usable_hours`, likewise."""
        if (usable := self.usable_hours) is None or self.state != self.State.ACCEPTED:
            return usable
        usable += sum(each.usable_hours for each in self.adjustments.all())
        # Each adjustment is rounded by itself.
        return min(usable, self.adjusted_hours)


class Batch(models.Model):
    """One archive, folder, bucket prefix, Hub dataset or QA sheet."""

    class Source(models.TextChoices):
        UPLOAD = "upload", "Upload"
        FOLDER = "folder", "Folder"
        S3 = "s3", "S3"
        SHEET = "sheet", "Vendor's QA sheet"
        HUB = "hub", "Hugging Face Hub"

    class State(models.TextChoices):
        UPLOADING = "uploading", "Upload not finished"
        ARRIVED = "arrived", "Arrived"
        LISTED = "listed", "Opened"
        RETURNED = "returned", "Returned"
        FAILED = "failed", "Could not be opened"

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="batches")
    number = models.PositiveIntegerField()
    source = models.CharField(max_length=20, choices=Source)
    state = models.CharField(max_length=20, choices=State, default=State.ARRIVED)
    #: The file's name, the folder's path or the prefix.
    name = models.CharField(max_length=1000)
    uuid = models.UUIDField(unique=True, default=uuid.uuid4)
    #: The sender's id for the file, with which an interrupted upload resumes.
    resume_key = models.CharField(max_length=200, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    received = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    #: Where the recording lies: within `folder`, or absolute for a folder on the server.
    path = models.TextField(blank=True)
    declared = models.JSONField(default=dict)
    #: What `inspection.verify_files` found, without the list of files.
    files = models.JSONField(default=dict)
    episode_count = models.PositiveIntegerField(default=0)
    #: None where the vendor sent it.
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    added_at = models.DateTimeField(default=timezone.now)
    #: When its last byte so far came.
    received_at = models.DateTimeField(default=timezone.now)
    #: By the keys of `compliance_fields.KINDS`: what its episodes and its files say.
    papers = models.JSONField(default=dict)
    #: A QA sheet as it was sent, for the evidence bundle. Version 0.1.0 kept only its rows.
    sheet = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    #: For a dataset on the Hub: see `services.hub`.
    hub = models.JSONField(default=dict)
    #: Opens a private dataset. It is kept until the files are fetched.
    hub_token = EncryptedField(max_length=1000, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "batches"
        constraints = [models.UniqueConstraint(name="batch_number", fields=["delivery", "number"])]

    def __str__(self) -> str:
        return f"Batch {self.number}"

    @property
    def folder(self) -> Path:
        """Tengate's own files for this batch."""
        return (settings.DATA_DIR / "deliveries" / self.uuid.hex).resolve()

    @property
    def sent_file(self) -> Path:
        return self.folder / "sent"

    @property
    def root(self) -> Path:
        return self.folder / self.path
