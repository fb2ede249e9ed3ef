"""Comparing JSON with what a release gave."""

from decimal import Decimal

from pilots.rules.record import TOLERANCE


def differences(then, now, path=""):
    """Objects may have gained keys. The ends of an interval come from floating point."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from differences(value, now[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{path}.{index}")
    elif then != now:
        are_ends = path.endswith((".low", ".high")) and None not in (then, now)
        if not are_ends or abs(Decimal(then) - Decimal(now)) > TOLERANCE:
            yield f"{path} was {then!r:.200} and is {now!r:.200}"
