"""Rate limits as settings write them, such as `10/m/ip,5/5m/key`. Imports no Django."""

import re

RATE = re.compile(r"([1-9]\d*)/([1-9]\d*)?([smhd])[a-z]*(?:/(ip|key))?")
#: What each of the two libraries accepts.
ALLAUTH = re.compile(r"(?:[1-9]\d*/(?:[1-9]\d*)?[smhd]/(?:ip|key)(?:,(?!$)|$))+")
API = re.compile(r"[1-9]\d*/[smhd][a-z]*")
UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day"}


def in_words(rates: str, *, key: str = "") -> str:
    """`key` says what a rate that ends in `/key` is counted for."""
    phrases = []
    for count, length, unit, per in RATE.findall(rates):
        period = f"in {length} {UNITS[unit]}s" if length else f"per {UNITS[unit]}"
        whose = {"ip": " from one network address", "key": f" for one {key}"}.get(per, "")
        phrases.append(f"{int(count):,} {period}{whose}")
    return ", and ".join(phrases)
