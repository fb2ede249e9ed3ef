"""The rubrics that ship with Tengate, read from data/."""

from functools import cache
from importlib.resources import files

from core.documents import Document, Number
from scorecards.rules.rubric import Rubric

DATA = files("scorecards") / "data"
DEFAULT = "balanced"


class Reweighting(Document):
    title: str
    summary: str
    weights: dict[str, Number]


class Reweightings(Document):
    presets: dict[str, Reweighting]


@cache
def rubrics() -> dict[str, Rubric]:
    """They have no price anchors, which depend on what is bought and in which currency."""
    base = Rubric.from_yaml((DATA / f"{DEFAULT}.yaml").read_bytes())
    found = {DEFAULT: base}
    for key, other in Reweightings.from_yaml(
        (DATA / "reweighted.yaml").read_bytes()
    ).presets.items():
        criteria = [c.model_copy(update={"weight": other.weights[c.key]}) for c in base.criteria]
        found[key] = Rubric(title=other.title, summary=other.summary, criteria=criteria)
    return found
