"""What the buyer knows and the recording does not say: layout, units, thresholds, baselines."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inspection.errors import InspectionError, cause
from inspection.files import decode

MAX_PROFILE_BYTES = 2 << 20
Positive = Annotated[float, Field(gt=0)]
Unit = Literal["radians", "degrees", "metres", "millimetres", "percent", "ticks"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Thresholds(_Section):
    max_gap_s: Positive = 0.5
    max_frozen_s: Positive = 0.5
    min_rate_share: Annotated[float, Field(ge=0, le=1)] = 0.5
    max_desync_frames: Positive = 1.0
    sync_tolerance_ms: Annotated[float, Field(ge=0)] = 10.0
    length_factor: Annotated[float, Field(gt=1)] = 2.0
    limit_margin_share: Annotated[float, Field(ge=0)] = 0.02


class Joint(_Section):
    """One state channel as a URDF joint: `sign × value`, from `unit`, plus `offset` in SI units."""

    joint: str
    unit: Unit = "radians"
    sign: Literal[1, -1] = 1
    offset: float = 0.0


class Baseline(_Section):
    """Agreed lags in milliseconds, by rig and then by arm or camera. An unnamed rig is ""."""

    action_lag_ms: dict[str, dict[str, float]] = {}
    camera_lag_ms: dict[str, dict[str, float]] = {}


class Profile(_Section):
    version: Literal[1] = 1
    # How to read. Names are columns, HDF5 datasets or topics; empty means "detect".
    fps: Annotated[float, Field(ge=0.01, le=100_000)] | None = None
    state: list[str] = []
    action: list[str] = []
    cameras: list[str] = []
    clock: str | None = None
    episodes: str | None = None
    state_names: list[str] = []
    action_names: list[str] = []
    grippers: list[str] = []
    # How to judge.
    required_cameras: list[str] = []
    joints: dict[str, Joint] = {}
    thresholds: Thresholds = Field(default_factory=Thresholds)
    baseline: Baseline = Field(default_factory=Baseline)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @classmethod
    def from_json(cls, document: object) -> Self:
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc'])) or 'the whole'}: {fault['msg'].lower()}"
                for fault in error.errors()[:5]
            )
            raise InspectionError(f"The profile cannot be used. {faults}.") from error

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a profile saved as YAML or JSON."""
        from inspection.readers.yaml_text import parse_yaml

        try:
            if path.stat().st_size > MAX_PROFILE_BYTES:
                raise InspectionError("it is over the limit of 2 MB")
            document = parse_yaml(decode(path.read_bytes()))
            if document is None:
                raise InspectionError("it is empty")
        except (OSError, InspectionError) as error:
            raise InspectionError(f"The profile cannot be read: {cause(error)}.") from error
        return cls.from_json(document)
