"""What a plan can switch on in human review, and what a reviewer is asked."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from core.documents import Document
from pilots.rules.evidence import Share

ClassName = Annotated[str, Field(min_length=1, max_length=200)]
Passes = Annotated[int, Field(ge=1, le=3)]
MOST_CLASSES = 100


class ClassRule(Document):
    name: ClassName
    #: In place of the plan's own.
    confidence: Share | None = None
    passes: Passes | None = None
    #: Its share of the pre-labels, for the Pre-label gate.
    expected: Share | None = None


class ReviewPlan(Document):
    """As it stands: one reviewer and a random sample."""

    passes: Passes = 1
    #: Review every episode on which a check warned.
    route_warnings: bool = False
    #: Route by a pre-label sheet: by risk tier, and by the two limits that follow.
    routing: bool = False
    confidence: Share = Decimal("0.8")
    rare_below: Share = Decimal("0.01")
    #: In place of the plan's review rate, for static scenes.
    static_share: Annotated[Share, Field(gt=0)] = Decimal("0.02")
    classes: Annotated[tuple[ClassRule, ...], Field(max_length=MOST_CLASSES)] = ()
    #: Of each reviewer's queue.
    gold_share: Annotated[Share, Field(le=Decimal("0.5"))] = Decimal(0)
    agreement_target: Share = Decimal("0.9")
    gold_target: Share = Decimal("0.9")
    #: How far a class's share of the pre-labels may lie from the expected one.
    class_tolerance: Share = Decimal("0.1")

    @property
    def routes(self) -> bool:
        return self.routing or self.route_warnings

    @property
    def compares_reviewers(self) -> bool:
        """With each other, or with gold items. Routing gives risky episodes two passes."""
        passes = [self.passes, *(rule.passes or 1 for rule in self.classes)]
        return max(passes) > 1 or self.routing or bool(self.gold_share)


Reason = Literal["task_failed", "poor_strategy", "unsafe", "wrong_scene", "recording", "other"]
REASONS: dict[str, str] = {
    "task_failed": "Task not completed",
    "poor_strategy": "Poor strategy",
    "unsafe": "Unsafe",
    "wrong_scene": "Wrong scene or objects",
    "recording": "Faulty recording",
    "other": "Another reason",
}
Reply = Literal["yes", "no", "unclear"]
REPLIES: dict[str, str] = {"yes": "Yes", "no": "No", "unclear": "Cannot tell"}
NONE_OF_THESE = "None of these"
GUIDANCE = (
    "An episode is usable if you would train on it: the task is completed, safely and by a "
    "method that the robot should copy, and the cameras show the work."
)


class ReviewAnswer(Document):
    """One reviewer's answers on one episode. What was not asked is left out."""

    usable: bool | None = None
    reason: Reason | None = None
    label: Annotated[str, Field(max_length=200)] = ""
    note: Annotated[str, Field(max_length=2000)] = ""
    #: By the words of each of the spec's questions. One that is left out counts as unclear.
    # Absent from the JSON while empty, so that an earlier verdict still opens its commitment.
    questions: Annotated[dict[str, Reply], Field(exclude_if=lambda given: not given)] = {}

    def __hash__(self) -> int:
        replies = frozenset(self.questions.items())
        return hash((self.usable, self.reason, self.label, self.note, replies))

    @property
    def replies(self) -> list[tuple[str, str]]:
        """Each question with its answer in words."""
        return [(question, REPLIES[reply]) for question, reply in sorted(self.questions.items())]

    @property
    def in_words(self) -> str:
        if self.usable is None:
            return ""
        return "Usable" if self.usable else REASONS[self.reason or "other"]
