"""Serving a video in parts, without which a player cannot seek."""

import re
from pathlib import Path

from django.http import FileResponse, HttpResponse, HttpResponseBase

RANGE = re.compile(r"bytes=(\d{1,18})-(\d{0,18})")
MOST_RANGE_BYTES = 4_000_000


def video_response(path: Path, wanted: str) -> HttpResponseBase:
    """`wanted` is the request's Range header."""
    response = _part(path, wanted)
    response["Accept-Ranges"] = "bytes"
    return response


def _part(path: Path, wanted: str) -> HttpResponseBase:
    size, match = path.stat().st_size, RANGE.fullmatch(wanted)
    if not match:
        return FileResponse(path.open("rb"), content_type="video/mp4")
    first = int(match[1])
    last = min(int(match[2] or size), size - 1, first + MOST_RANGE_BYTES)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with path.open("rb") as file:
        file.seek(first)
        content = file.read(last - first + 1)
    headers = {"Content-Range": f"bytes {first}-{last}/{size}"}
    return HttpResponse(content, status=206, content_type="video/mp4", headers=headers)
