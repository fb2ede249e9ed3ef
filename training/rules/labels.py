"""How an operator, site, rig or batch is named in a sentence."""


def with_kind(kind: str, name: str) -> str:
    """Such as "Site Lyon". Many vendors' names, such as "Operator 3", say the kind already."""
    return name if name.casefold().startswith(f"{kind.casefold()} ") else f"{kind} {name}"
