"""Every check. The command, plans, forms, pages, the API and PDFs all follow this list."""

from inspection.checks import (
    Check,
    camera,
    camera_sync,
    desync,
    gripper,
    joint_limits,
    length,
    structure,
    timestamps,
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
)
CHECKS = tuple(check.name for check in REGISTRY)
