"""What the buyer knows and the recording does not say: layout, units, thresholds, baselines."""

from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from inspection.errors import InspectionError, cause
from inspection.files import decode

MAX_PROFILE_BYTES = 2 << 20
Unit = Literal["radians", "degrees", "metres", "millimetres", "percent", "ticks"]
FailedAttempts = Literal["wanted", "unwanted"]
CLIP_GROUPINGS = ("auto", "separate", "folder", "name")
PLAINER = {
    "unexpected_keyword_argument": "there is no such setting",
    "dataclass_type": "it should be a mapping of settings",
}


class _Section:
    """Plain dataclasses: importing pydantic costs as much as checking an hour of rows, so only
    `Profile.from_json` does.
    """

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}

    def to_json(self: Any) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Thresholds(_Section):
    max_gap_s: float = field(default=0.5, metadata={"gt": 0})
    max_frozen_s: float = field(default=0.5, metadata={"gt": 0})
    min_rate_share: float = field(default=0.5, metadata={"ge": 0, "le": 1})
    max_desync_frames: float = field(default=1.0, metadata={"gt": 0})
    sync_tolerance_ms: float = field(default=10.0, metadata={"ge": 0})
    length_factor: float = field(default=2.0, metadata={"gt": 1})
    limit_margin_share: float = field(default=0.02, metadata={"ge": 0})
    # The part of a pause beyond this is not usable time. With None, pauses count in full.
    max_pause_s: float | None = field(default=None, metadata={"ge": 0})


@dataclass(frozen=True, kw_only=True)
class Joint(_Section):
    """One state channel as a URDF joint: `sign × value`, from `unit`, plus `offset` in SI units."""

    joint: str
    unit: Unit = "radians"
    sign: Literal[1, -1] = 1
    offset: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Robot(_Section):
    """What tells one robot from another: its stated name, and its state's channels."""

    name: str = ""
    joints: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Baseline(_Section):
    """Agreed lags in milliseconds, by rig and then by arm or camera. An unnamed rig is ""."""

    action_lag_ms: dict[str, dict[str, float]] = field(default_factory=dict)
    camera_lag_ms: dict[str, dict[str, float]] = field(default_factory=dict)
    # Whose lags they are. The usual robot is "". Another's rigs are named "RIG, ROBOT".
    robots: dict[str, Robot] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Profile(_Section):
    version: Literal[1] = 1
    # How to read. Names are columns, HDF5 datasets or topics; empty means "detect".
    fps: float | None = field(default=None, metadata={"ge": 0.01, "le": 100_000})
    state: list[str] = field(default_factory=list)
    action: list[str] = field(default_factory=list)
    cameras: list[str] = field(default_factory=list)
    clock: str | None = None
    episodes: str | None = None
    state_names: list[str] = field(default_factory=list)
    action_names: list[str] = field(default_factory=list)
    grippers: list[str] = field(default_factory=list)
    # How to judge.
    required_cameras: list[str] = field(default_factory=list)
    joints: dict[str, Joint] = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=Thresholds)
    baseline: Baseline = field(default_factory=Baseline)
    # Left unsaid, an episode that is marked as failed counts, with a warning.
    failed_attempts: FailedAttempts | None = None
    # Which clips are views of one take: see `CLIP_GROUPINGS`, or give a pattern of their paths.
    clip_grouping: str = "auto"
    # Patterns of the clips that add no hours. None means "detect".
    clip_previews: list[str] | None = None

    def reading(self) -> dict[str, Any]:
        """The settings that measurements depend on."""
        judging = ("required_cameras", "joints", "thresholds", "baseline", "failed_attempts")
        return {key: value for key, value in vars(self).items() if key not in judging}

    @classmethod
    def from_json(cls, document: object) -> Self:
        from pydantic import ValidationError

        try:
            profile = _validator().validate_python(document)
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc'])) or 'the whole'}: "
                f"{PLAINER.get(fault['type'], fault['msg'].lower())}"
                for fault in error.errors()[:5]
            )
            raise InspectionError(f"The profile cannot be used. {faults}.") from error
        if not is_clip_grouping(profile.clip_grouping):
            raise InspectionError(
                f"The profile cannot be used. clip_grouping: give {', '.join(CLIP_GROUPINGS)}, "
                "or a pattern such as {episode}_{view}.mp4."
            )
        return profile

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a profile saved as YAML or JSON."""
        from inspection.files.yaml_text import parse_yaml

        try:
            if path.stat().st_size > MAX_PROFILE_BYTES:
                raise InspectionError("it is over the limit of 2 MB")
            document = parse_yaml(decode(path.read_bytes()))
            if document is None:
                raise InspectionError("it is empty")
        except (OSError, InspectionError) as error:
            raise InspectionError(f"The profile cannot be read: {cause(error)}.") from error
        return cls.from_json(document)


def is_clip_grouping(text: str) -> bool:
    is_pattern = text.count("{episode}") == text.count("{view}") == 1 and len(text) <= 200
    return is_pattern or text in CLIP_GROUPINGS


@cache
def _validator() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Profile)
