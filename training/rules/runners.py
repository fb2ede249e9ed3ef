"""The runners that an administrator lists in a file, and what a run keeps of its origin."""

from typing import Annotated

from pydantic import Field

from core.documents import Document

LARGEST_SEED = 2**31 - 1
USUAL_SEED = 1000

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,49}$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Runner(Document):
    title: Annotated[str, Field(min_length=1, max_length=200)]
    description: str = ""
    #: The program and its arguments. No shell reads them.
    command: Annotated[list[str], Field(min_length=1)]
    environment: dict[Variable, str] = {}
    time_limit_minutes: Annotated[float, Field(gt=0, le=30 * 24 * 60)]
    #: False for one that only trains, whose checkpoints are tried on a real robot.
    evaluates: bool = True

    @property
    def time_limit(self) -> str:
        minutes = self.time_limit_minutes
        size, unit = (minutes, "minute") if minutes % 60 else (minutes / 60, "hour")
        return f"{size:,g} {unit}{'' if size == 1 else 's'}"


class Runners(Document):
    runners: dict[Name, Runner] = {}


class TrainedOn(Document):
    episodes: int
    hours: float
    left_out: int


class Provenance(Document):
    """As the worker found it, whose file of runners may differ from the web server's."""

    command: list[str]
    time_limit: str
    machine: str
    baseline: TrainedOn
    candidate: TrainedOn
