"""The shape in which each app reports its stages, for the overview, the side bar and home."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import models

from core.models import User
from procurement.models import Stage


class State(models.TextChoices):
    LATER = "later", "Not started"
    ACTIVE = "active", "In progress"
    DONE = "done", "Done"
    SKIPPED = "skipped", "Skipped"

    @property
    def tone(self) -> str:
        return {"later": "idle", "active": "busy", "done": "good", "skipped": "off"}[self]


class Priority(models.IntegerChoices):
    """The most important first. The labels head the groups on the home page."""

    #: Something has failed, or is stuck until this is done.
    URGENT = 1, "Urgent"
    #: A colleague or a vendor has asked, and waits for the answer.
    AWAITED = 2, "Others are waiting"
    NORMAL = 3, "Next steps"
    #: It holds nothing up, or is usually the vendor's to do.
    LOW = 4, "Can wait"


@dataclass(frozen=True)
class Step:
    """What each holder can do now. Every member sees it, so it tells nothing sealed."""

    #: An imperative: "Publish the spec".
    text: str
    url: str
    holders: Sequence[User]
    #: For a step whose verb or page changes while it waits.
    topic: str = ""
    priority: Priority = Priority.NORMAL

    @property
    def is_urgent(self) -> bool:
        return self.priority == Priority.URGENT

    @property
    def key(self) -> str:
        """Stays the same while the step waits, though a count in its words may fall."""
        return self.topic or f"{self.text.split()[0]} {self.url}"


@dataclass(frozen=True)
class Progress:
    stage: Stage
    state: State
    #: One line: "3 of 5 offers in", or what a stage that has not started waits for.
    summary: str
    url: str
    steps: Sequence[Step] = ()
    #: What is wrong, in a word or two, and its tone. It shows in place of the state.
    alert: str = ""
    alert_tone: str = ""

    @property
    def label(self) -> str:
        return self.alert or self.state.label

    @property
    def tone(self) -> str:
        return self.alert_tone or self.state.tone
