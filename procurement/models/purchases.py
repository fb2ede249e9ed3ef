from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import AppendOnlyModel, Chain, User
from core.revisions import revision_of
from procurement.rules.questions import Bank

if TYPE_CHECKING:
    from procurement.models.handovers import Criteria
    from procurement.models.specs import SpecVersion


class Stage(models.TextChoices):
    LICENCES = "licences", "Open data"
    SPEC = "spec", "Spec"
    CRITERIA = "criteria", "Criteria"
    OFFERS = "offers", "Offers"
    GATES = "gates", "Gates"
    SCORING = "scoring", "Scoring"
    PILOT = "pilot", "Pilot"
    DECISION = "decision", "Decision"
    DELIVERY = "delivery", "Delivery"


class Approach(models.TextChoices):
    HYBRID = "hybrid", "Hybrid"
    RFP = "rfp", "RFP and scorecard"
    PILOT_FIRST = "pilot_first", "Pilot first"
    INFORMAL = "informal", "Informal"


SKIPPED_STAGES: dict[str, set[Stage]] = {
    Approach.HYBRID: set(),
    Approach.RFP: {Stage.PILOT},
    Approach.PILOT_FIRST: {Stage.SCORING},
    Approach.INFORMAL: {Stage.CRITERIA, Stage.GATES, Stage.SCORING, Stage.PILOT},
}


class Role(models.TextChoices):
    LEAD = "lead", "Lead"
    SCORER = "scorer", "Scorer"
    REVIEWER = "reviewer", "Reviewer"
    APPROVER = "approver", "Approver"
    VIEWER = "viewer", "Viewer"
    FINANCE = "finance", "Finance"
    COUNSEL = "counsel", "Counsel"


#: These read only what a route admits them to. See `access.limited`.
LIMITED_ROLES = frozenset({Role.FINANCE, Role.COUNSEL})
#: These read whatever is not sealed.
FULL_ROLES = frozenset(Role) - LIMITED_ROLES


class Purchase(models.Model):
    class State(models.TextChoices):
        OPEN = "open", "Open"
        DECIDED = "decided", "Signed"
        CANCELLED = "cancelled", "Cancelled"

    title = models.CharField(max_length=200)
    approach = models.CharField(max_length=20, choices=Approach, default=Approach.HYBRID)
    #: The fifth approach: public sets are reviewed first, and `approach` buys the top-up.
    tops_up_open_data = models.BooleanField(default=False)
    currency = models.CharField(max_length=3, default="USD")
    #: The purchase's own copy of its questions, so that a later change to a bank leaves it alone.
    questions = models.JSONField()
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    chain = models.OneToOneField(Chain, models.PROTECT, related_name="purchase")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    cancellation_reason = models.TextField(blank=True)

    _parsed: tuple[object, Bank] | None = None

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(
                name="purchase_closed_when_not_open",
                condition=Q(state="open", closed_at=None) | ~Q(state="open") & ~Q(closed_at=None),
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("purchase", args=[self.pk])

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def revision(self) -> int:
        """Of its settings."""
        return revision_of(self.title, self.approach, self.tops_up_open_data, self.currency)

    @property
    def bank(self) -> Bank:
        # A page asks many times, and a change always assigns a new `questions`.
        if self._parsed is None or self._parsed[0] is not self.questions:
            self._parsed = (self.questions, Bank.model_validate(self.questions))
        return self._parsed[1]

    # These go through `.all()`, so that a prefetch spares their queries.

    @property
    def spec(self) -> "SpecVersion | None":
        """The published version in force."""
        return max(self.spec_versions.all(), key=lambda row: row.number, default=None)

    @property
    def criteria(self) -> "Criteria | None":
        """The locked criteria in force."""
        return max(self.criteria_versions.all(), key=lambda row: row.number, default=None)

    @property
    def team(self) -> dict[User, list[Role]]:
        """Each member's roles, the deactivated included."""
        team: dict[User, list[Role]] = {}
        members = list(self.memberships.all())
        for role in Role:
            for item in members:
                if item.role == role:
                    team.setdefault(item.person, []).append(role)
        return team

    @property
    def readers(self) -> list[User]:
        """The team without those whose roles are all limited. Only they may be told anything."""
        return [person for person, roles in self.team.items() if FULL_ROLES.intersection(roles)]

    def roles_revision(self, person: User) -> int:
        return revision_of(*self.team.get(person, ()))

    @property
    def assignments_revision(self) -> int:
        return revision_of(*((item.gate, item.person_id) for item in self.gate_assignments.all()))

    @property
    def shortlist_revision(self) -> int:
        return revision_of(*(offer.pk for offer in self.offers.all() if offer.shortlisted))

    def holders(self, role: Role) -> list[User]:
        """The active people in a role."""
        members = self.memberships.all()
        return [item.person for item in members if item.role == role and item.person.is_active]

    def has_stage(self, stage: Stage) -> bool:
        if stage == Stage.LICENCES:
            return self.tops_up_open_data
        return stage not in SKIPPED_STAGES[self.approach]


class MembershipManager(models.Manager["Membership"]):
    def get_queryset(self) -> models.QuerySet["Membership"]:
        return super().get_queryset().select_related("person")


class Membership(models.Model):
    """One role of one person in one purchase. The chain keeps who held it when."""

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="memberships")
    person = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    objects = MembershipManager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(name="one_role_once", fields=["purchase", "person", "role"])
        ]

    def __str__(self) -> str:
        return f"{self.person}: {self.get_role_display()}"


class Amendment(AppendOnlyModel):
    """A change of substance to something that was published or locked. The record prints it.

    An answer, gate result or mark that it names, and that is older than it, is stale.
    """

    purchase = models.ForeignKey(Purchase, models.PROTECT, related_name="amendments")
    stage = models.CharField(max_length=20, choices=Stage)
    summary = models.TextField()
    reason = models.TextField()
    requirements = models.JSONField(default=list)
    questions = models.JSONField(default=list)
    gates = models.JSONField(default=list)
    criteria = models.JSONField(default=list)
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.summary
