"""What an episode's own labels say of consent and licence."""

from collections.abc import Mapping

from inspection.episodes import Entry
from pilots.rules import compliance_fields
from sheets.columns import fold


def stated_rights(labels: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """The vendor's words for the manifest, and why they bar the episode from training, or ""."""
    words: dict[str, list[str]] = {}
    for name, text in labels.items():
        if (kind := compliance_fields.FIELDS.get(fold(name))) in compliance_fields.PERMISSIONS:
            words.setdefault(kind, []).append(text)
    found = compliance_fields.stated([labels]) if words else {}
    denied = [kind for kind in words if found[kind]["denied"]]
    why = f"the vendor's own data says that it has no {denied[0]}" if denied else ""
    return {kind: "; ".join(texts) for kind, texts in words.items()}, why


def barred(entry: Entry) -> str:
    """Why its own labels keep an episode from being trained on, or ""."""
    return stated_rights(entry.labels)[1]
