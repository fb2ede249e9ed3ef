"""The starter specs, question banks and gates that ship with Tengate, read from data/."""

from functools import cache
from importlib.resources import files

from procurement.rules.flags import Flag, FlagCatalogue
from procurement.rules.gates import Catalogue, Gate
from procurement.rules.questions import Bank
from procurement.rules.spec import Requirement, Spec

DATA = files("procurement") / "data"
STARTERS = ("teleoperated", "egocentric", "annotation")


@cache
def starter(key: str) -> Spec:
    return Spec.from_yaml((DATA / "specs" / f"{key}.yaml").read_bytes())


@cache
def known_requirements() -> dict[str, Requirement]:
    """Those of the starters, whose keys the default questions and the pilot understand."""
    known: dict[str, Requirement] = {}
    for key in STARTERS:
        for requirement in starter(key).requirements:
            known.setdefault(requirement.key, requirement)
    return known


@cache
def bank(key: str = "default") -> Bank:
    return Bank.from_yaml((DATA / "questions" / f"{key}.yaml").read_bytes())


@cache
def gates() -> list[Gate]:
    return Catalogue.from_yaml((DATA / "gates.yaml").read_bytes()).gates


@cache
def flags() -> list[Flag]:
    return FlagCatalogue.from_yaml((DATA / "flags.yaml").read_bytes()).flags
