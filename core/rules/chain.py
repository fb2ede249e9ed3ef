"""What makes an audit chain whole. The server and the offline verifier share this."""

import json
from collections.abc import Iterable

from core import canonical

FORMAT = 1
GENESIS = "0" * 64


def first_fault(texts: Iterable[str], *, length: int, head: str) -> str | None:
    """Follow the entries' texts from the start, and say where they stop leading to `head`."""
    previous, count = GENESIS, 0
    for count, text in enumerate(texts, start=1):
        try:
            entry = json.loads(text)
            follows = entry["number"] == count and entry["previous"] == previous
        except (ValueError, KeyError, TypeError):
            return f"Audit entry {count} cannot be read."
        if not follows:
            return f"Audit entry {count} does not follow from the one before it."
        previous = canonical.hash_text(text)
    if count != length:
        return f"The audit chain holds {count} entries, not the stated {length}."
    if previous != head:
        return "The audit chain does not end in the stated hash."
    return None
