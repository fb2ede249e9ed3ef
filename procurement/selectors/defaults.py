"""The starter specs, question banks and gates that ship with Tengate, read from data/."""

from functools import cache
from importlib.resources import files

from procurement.rules.flags import Flag, FlagCatalogue
from procurement.rules.gates import Catalogue, Gate
from procurement.rules.questions import Bank, Part
from procurement.rules.spec import Requirement, Spec

DATA = files("procurement") / "data"
STARTERS = ("teleoperated", "egocentric", "annotation", "two_arm")
BANKS = ("default", "diligence", "review", "outsourced-qa")
OPEN_DATASETS = {
    "Open X-Embodiment": "Over a million episodes on 22 kinds of robot, pooled from many datasets.",
    "DROID": "76,000 teleoperated episodes, all on one kind of arm.",
    "Ego4D": "Head-mounted video of daily life, with no robot and no actions.",
}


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
def standard_parts() -> dict[str, Part]:
    """The default bank's answer fields, which costs and the checklist read by key."""
    return {part.key: part for part in bank().parts}


@cache
def gates() -> list[Gate]:
    return Catalogue.from_yaml((DATA / "gates.yaml").read_bytes()).gates


@cache
def flags() -> list[Flag]:
    return FlagCatalogue.from_yaml((DATA / "flags.yaml").read_bytes()).flags
