"""What `serve` makes sure of before its processes start, and what it tells the operator."""

import os

from django.conf import settings
from django.db import connections

from core.services import people
from decisions.exports import keys
from tengate.serving import broker


def prepare() -> None:
    broker.prepare()
    keys.ensure()


def greeting() -> str:
    lines = [f"Tengate is at {settings.SITE_URL}/", f"Its data is in {settings.DATA_DIR}"]
    if os.geteuid() == 0:
        lines.append("It is running as root. For real use, run it as an ordinary user.")
    if link := people.offer_setup():
        lines += ["", "Create the first administrator with this link, which works once:", link.url]
    connections.close_all()
    return "\n".join(["", *lines, "", "Press Ctrl+C to stop."])
