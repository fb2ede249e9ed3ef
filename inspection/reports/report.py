"""What an inspection concludes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from inspection.checks.fact_types import Facts
from inspection.checks.findings import Finding, Lag
from inspection.checks.findings import Outcome as Outcome
from inspection.checks.registry import CHECKS, cause_of_loss
from inspection.copies.pairs import Pair
from inspection.episodes import Json
from inspection.profile import Baseline, Profile, Thresholds
from inspection.readers.naming import NOT_INSPECTED

REPORT_VERSION = 1


@dataclass(frozen=True)
class EpisodeResult:
    id: str
    index: int
    frames: int
    hours: float | None
    usable: bool
    checks: dict[str, Finding]
    task: str = ""
    site: str = ""
    operator: str = ""
    rig: str = ""
    split: str = ""
    fingerprint: str = ""
    duplicate_of: str | None = None
    cameras: tuple[str, ...] = ()
    # What it is a copy of, or may be.
    pair: Pair | None = None
    # In pauses of a second or more. None where it was not measured, or no rate is known.
    idle_hours: float | None = None
    # The part of that beyond `max_pause_s`.
    long_pause_hours: float = 0.0

    @property
    def usable_hours(self) -> float | None:
        if self.hours is None:
            return None
        return max(self.hours - self.long_pause_hours, 0.0) if self.usable else 0.0

    @property
    def cause(self) -> str | None:
        """The check to which the lost hours are charged."""
        return cause_of_loss(self.checks, self.checks)

    def to_json(self) -> Json:
        checks = {name: finding.to_json() for name, finding in self.checks.items()}
        pair = self.pair and self.pair.to_json()
        parts = {"cameras": list(self.cameras), "checks": checks, "pair": pair}
        return {**vars(self), "usable_hours": self.usable_hours, **parts}


@dataclass(frozen=True)
class Report:
    """`hours` and `usable_hours` are None when the format has no rate and none was given."""

    format: str
    episodes: list[EpisodeResult]
    provisional: bool
    thresholds: Thresholds
    camera_lag: dict[str, Lag | None] = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)
    notes: list[str] = field(default_factory=list)
    # The lags that the episodes were held against. Put it in a profile to hold later lots to it.
    baseline: Baseline = field(default_factory=Baseline)
    # The profile that was used, with the joint mapping and units that seem right.
    proposed_profile: Profile = field(default_factory=Profile)

    # Every file's SHA-256, as `sha256sum` prints them. Its own hash is among the facts.
    manifest: str = field(default="", repr=False)
    # The names of the checks that were run.
    checks: tuple[str, ...] = CHECKS
    # For each episode: the lag of each camera that could be timed, in milliseconds.
    episode_lags: list[dict[str, float]] = field(default_factory=list, repr=False)

    @property
    def hours(self) -> float | None:
        return self._hours(episode.hours for episode in self.episodes)

    @property
    def usable_hours(self) -> float | None:
        return self._hours(episode.usable_hours for episode in self.episodes)

    @property
    def idle_hours(self) -> float | None:
        """Of all the episodes, usable or not. None where it was measured on none."""
        known = [hours for episode in self.episodes if (hours := episode.idle_hours) is not None]
        return sum(known) if known else None

    @property
    def long_pause_hours(self) -> float:
        """What pauses beyond `max_pause_s` take off the usable episodes."""
        return sum((episode.long_pause_hours for episode in self.episodes if episode.usable), 0.0)

    @property
    def distinct_usable_hours(self) -> float | None:
        """Without copies, as a pilot or a lot counts them."""
        return self._hours(
            e.usable_hours for e in self.episodes if e.usable and e.duplicate_of is None
        )

    @property
    def hours_lost(self) -> dict[str, float]:
        """By cause, each episode counted once. Long pauses in usable ones count under `idle`."""
        lost: dict[str, float] = defaultdict(float)
        for episode in self.episodes:
            if not episode.usable:
                lost[episode.cause or "structure"] += episode.hours or 0
        if paused := self.long_pause_hours:
            lost["idle"] += paused
        return dict(lost)

    @property
    def checked_share(self) -> dict[str, float]:
        """For each check, the share of the hours (or failing that, frames) on which it ran."""
        weights = [episode.hours or 0 for episode in self.episodes]
        if not any(weights):
            weights = [episode.frames or 1 for episode in self.episodes]
        ran: dict[str, float] = dict.fromkeys(self.checks, 0.0)
        for episode, weight in zip(self.episodes, weights, strict=True):
            for name, finding in episode.checks.items():
                ran[name] += weight * (finding.outcome != "not_checked")
        return {name: round(part / (sum(weights) or 1), 6) for name, part in ran.items()}

    @property
    def partial(self) -> bool:
        """Whether the notes name files that may hold recordings, and were not read."""
        return any(NOT_INSPECTED in note for note in self.notes)

    @property
    def checksums_fail(self) -> bool:
        files = self.facts.get("files")
        return bool(files and files["checksums"]["matched"] < files["checksums"]["listed"])

    @property
    def falls_short(self) -> bool:
        late = any(lag and lag.verdict == "missed" for lag in self.camera_lag.values())
        return late or self.checksums_fail or not all(episode.usable for episode in self.episodes)

    def _hours(self, parts: Iterable[float | None]) -> float | None:
        if all(episode.hours is None for episode in self.episodes):
            return None
        return sum((hours or 0 for hours in parts), 0.0)

    def to_json(self, *, episodes: bool = True) -> Json:
        document = {
            "version": REPORT_VERSION,
            "format": self.format,
            "hours": self.hours,
            "usable_hours": self.usable_hours,
            "distinct_usable_hours": self.distinct_usable_hours,
            "idle_hours": self.idle_hours,
            "provisional": self.provisional,
            "partial": self.partial,
            "hours_lost": self.hours_lost,
            "checked_share": self.checked_share,
            "camera_lag": {name: lag and asdict(lag) for name, lag in self.camera_lag.items()},
            "facts": self.facts,
            "notes": self.notes,
            "thresholds": self.thresholds.to_json(),
            "baseline": self.baseline.to_json(),
            "proposed_profile": self.proposed_profile.to_json(),
        }
        if episodes:
            document["episodes"] = [episode.to_json() for episode in self.episodes]
        return document
