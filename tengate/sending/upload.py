"""Sends a parcel from wherever the server's copy of it ends."""

import hashlib
import platform
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from core.errors import DomainError, StaleEdit
from tengate.sending.parcel import Parcel
from tengate.sending.portal import Portal

#: Told the stage, how many bytes of it are done, and its total.
Progress = Callable[[str, int, int], None]


class Receipt(NamedTuple):
    delivery: str
    batch: int
    sha256: str
    #: The bytes that the server had before this run.
    resumed_at: int


def send(parcel: Parcel, portal: Portal, to: str | None, progress: Progress) -> Receipt:
    offered = portal.call("GET", f"{portal.root}deliveries/open/")
    delivery, piece_bytes = _chosen(offered["deliveries"], to), offered["piece_bytes"]
    hashes = parcel.hashes(piece_bytes, lambda done: progress("Hashing", done, parcel.size))
    place = f"{platform.node()}:{parcel.path}".encode(errors="replace")
    announcement = {
        "name": parcel.name,
        "size": parcel.size,
        "files": len(parcel.parts),
        "sha256": hashes.whole,
        "resume_key": hashlib.sha256(place).hexdigest(),
    }
    batch = portal.call("POST", delivery["url"], json=announcement)
    resumed_at = batch["received"]
    while (offset := batch["received"]) < parcel.size:
        try:
            for piece in parcel.pieces(offset, piece_bytes):
                progress("Sending", offset, parcel.size)
                digest = hashlib.sha256(piece).hexdigest()
                if offset % piece_bytes == 0 and digest != hashes.pieces[offset // piece_bytes]:
                    raise DomainError(
                        f"{parcel.name} changed during the upload. Send it once it is complete."
                    )
                query = {"offset": offset, "sha256": digest}
                batch = portal.call("PUT", batch["url"], params=query, data=piece)
                offset += len(piece)
        except StaleEdit:
            # The reply to a piece was lost, or another run is sending the same.
            batch = portal.call("GET", batch["url"])
    return Receipt(delivery["title"], batch["number"], hashes.whole, resumed_at)


def _chosen(deliveries: list[dict[str, Any]], to: str | None) -> dict[str, Any]:
    if not deliveries:
        raise DomainError("No sample, pilot or lot is open for recordings. Ask the buyer.")
    names = ", ".join(each["name"] for each in deliveries)
    if to is None:
        if len(deliveries) > 1:
            raise DomainError(f"Several deliveries are open. Choose one with --to: {names}.")
        return deliveries[0]
    for each in deliveries:
        if _folded(each["name"]) == _folded(to):
            return each
    raise DomainError(f"{to} is not open for recordings. Open now: {names}.")


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
