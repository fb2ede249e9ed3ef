"""Every check. The command, plans, forms, pages, the API and PDFs all follow this list."""

from collections.abc import Container, Mapping

from inspection.checks import (
    Check,
    camera,
    camera_sync,
    completeness,
    copies,
    desync,
    drift,
    gripper,
    idle,
    joint_limits,
    length,
    metadata,
    picture_quality,
    pictures,
    readings,
    structure,
    success,
    timestamps,
    timing,
)
from inspection.checks.findings import Finding

# A lost episode is charged to the first check that it fails, so the order of these must not change.
# Stored plans and signed records name them, so none may be renamed or removed.
REGISTRY: tuple[Check, ...] = (
    structure.CHECK,
    timestamps.CHECK,
    camera.CHECK,
    joint_limits.CHECK,
    desync.CHECK,
    gripper.CHECK,
    length.CHECK,
    camera_sync.CHECK,
    completeness.CHECK,
    success.CHECK,
    metadata.CHECK,
    copies.CHECK,
    pictures.CHECK,
    picture_quality.CHECK,
    drift.CHECK,
    readings.CHECK,
    timing.CHECK,
    idle.CHECK,
)
CHECKS = tuple(check.name for check in REGISTRY)
_WARN_OF_GAPS = {check.name for check in REGISTRY if check.warning_is_gap}
_EXPLAINS = {check.name: check.explains for check in REGISTRY}


def left_unchecked(name: str, outcome: str) -> bool:
    """Whether this outcome of a check leaves the episode without the evidence that it gives."""
    return outcome == "not_checked" or (outcome == "warn" and name in _WARN_OF_GAPS)


def cause_of_loss(findings: Mapping[str, Finding], enforced: Container[str] = CHECKS) -> str | None:
    """The first enforced check that fails, unless another's failure explains it."""
    failed = {name: f for name, f in findings.items() if f.outcome == "fail" and name in enforced}
    for name, effect in failed.items():
        causes = (f for other, f in failed.items() if name in _EXPLAINS.get(other, ()))
        if not any(_coincide(cause, effect) for cause in causes):
            return name
    return None


def _coincide(one: Finding, other: Finding) -> bool:
    """A finding without frames concerns the whole episode."""
    overlaps = (a <= d and c <= b for a, b in one.frames for c, d in other.frames)
    return not (one.frames and other.frames) or any(overlaps)
