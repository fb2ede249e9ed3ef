"""Every check. The command, plans, forms, pages, the API and PDFs all follow this list."""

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


def left_unchecked(name: str, outcome: str) -> bool:
    """Whether this outcome of a check leaves the episode without the evidence that it gives."""
    return outcome == "not_checked" or (outcome == "warn" and name in _WARN_OF_GAPS)
