"""What must hold of every response, whoever asked for it."""

import re

#: What a browser may show in place. Video is Tengate's own MP4, and has to play in the page.
SHOWN = ("text/html", "text/plain", "application/json", "application/vnd.oai.openapi")
#: The only files for colleagues outside a purchase. None of them says anything about one.
FOR_EVERYBODY = (
    "certificates",
    "bank_sheet",
    "standard_bank_sheet",
    "rubric_download",
    "rubric_yaml",
)
INLINE_OR_FOREIGN = re.compile(
    rb"<script(?![^>]*\b(?:src=|type=\"application/json\"))|<style|<[^<>]+\s(?:style|on[a-z]+)=\""
    rb"|<(?:script|link|img|video|iframe)[^>]*\s(?:src|href)=\"(?:https?:)?//"
)


def policy(response):
    directives = response.get("Content-Security-Policy", "").split(";")
    return {name: sources for name, *sources in map(str.split, filter(str.strip, directives))}


def header_faults(response):
    found = policy(response)
    if "default-src" not in found:
        yield "has no content security policy"
    for name, sources in found.items():
        # The stylesheet draws its status shapes as data: images.
        allowed = {"'self'", "'none'", *(["data:"] if name == "img-src" else [])}
        if not set(sources) <= allowed:
            yield f"allows {name} {' '.join(sources)}"
    if response.get("X-Content-Type-Options") != "nosniff":
        yield "may be sniffed"


def is_file(response):
    is_shown = response.get("Content-Type", "text/html").startswith(SHOWN)
    return response.streaming or not is_shown


def faults(response, route, role):
    yield from header_faults(response)
    if not re.search("private|no-store", response.get("Cache-Control", "")):
        yield "may be kept by a shared cache"
    kind = response.get("Content-Type", "")
    if is_file(response):
        if policy(response) != {"default-src": ["'none'"], "sandbox": []}:
            yield "is a file outside the sandbox"
        is_attachment = response.get("Content-Disposition", "").startswith("attachment")
        if not is_attachment and kind != "video/mp4":
            yield "is a file but no attachment"
        is_general = role in ("outsider", "admin") and route.removeprefix("api:") in FOR_EVERYBODY
        is_own = role == "vendor" and route.startswith("portal")
        if role in ("nobody", "vendor", "outsider", "admin") and not (is_general or is_own):
            yield "is a file for somebody without a role"
    elif kind.startswith("text/html") and (found := INLINE_OR_FOREIGN.search(response.body)):
        yield f"holds what the policy blocks: {found[0][-80:].decode()}"
