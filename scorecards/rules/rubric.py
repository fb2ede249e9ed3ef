"""The rubric: what is scored, how much it weighs, and what each mark means."""

from decimal import Decimal
from fractions import Fraction
from math import floor
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.documents import Document, Number, plain
from procurement.rules.spec import DraftLabel, Key, require_distinct

TOP = 5
SCALE = range(TOP + 1)
#: The criterion whose mark is suggested from the price anchors.
PRICE = "price"
MAX_CRITERIA = 30

Level = Annotated[int, Field(ge=0, le=TOP, strict=True)]
Weight = Annotated[Number, Field(ge=0, le=100, decimal_places=4)]
Anchor = Annotated[Number, Field(ge=0, max_digits=18, decimal_places=6)]


class Criterion(Document):
    """Marks find it by `key`, so its name is free to change."""

    key: Key
    name: DraftLabel
    weight: Weight
    #: An agreed mark under this disqualifies the offer.
    knock_out: Annotated[int, Field(ge=1, le=TOP)] | None = None
    #: False for "not applicable", which holds for all offers: it has no mark and no weight.
    applies: bool = True
    #: The evidence that earns each mark, from 0 to 5.
    levels: Annotated[list[str], Field(min_length=TOP + 1, max_length=TOP + 1)]

    def knocks_out(self, mark: int) -> bool:
        return self.knock_out is not None and mark < self.knock_out


class Rubric(Document):
    """A draft may have gaps; only a rubric without any can be locked."""

    format: Literal["tengate-rubric/1"] = "tengate-rubric/1"
    title: DraftLabel
    summary: str = ""
    #: Otherwise a note is required only under a knock-out.
    notes_required: bool = False
    #: The all-in costs of a usable hour, in the purchase's currency, that earn a 5 and a 0.
    best_price: Anchor | None = None
    worst_price: Anchor | None = None
    criteria: Annotated[list[Criterion], Field(min_length=1, max_length=MAX_CRITERIA)]

    @model_validator(mode="after")
    def _keys_are_distinct(self) -> Self:
        require_distinct((item.key for item in self.criteria), "criterion")
        return self

    @property
    def scored(self) -> list[Criterion]:
        return [item for item in self.criteria if item.applies]

    @property
    def weights(self) -> dict[str, Decimal]:
        return {item.key: item.weight for item in self.scored}

    @property
    def total_weight(self) -> Decimal:
        return sum(self.weights.values(), Decimal(0))

    def criterion(self, key: str) -> Criterion | None:
        return next((item for item in self.scored if item.key == key), None)

    def gaps(self) -> list[str]:
        gaps = []
        if self.total_weight != 100:
            gaps.append(f"The weights add up to {plain(self.total_weight)}, and must make 100.")
        names = [item.name for item in self.scored]
        if not all(names):
            gaps.append("A criterion has no name.")
        for name in dict.fromkeys(name for name in names if name and names.count(name) > 1):
            gaps.append(f"More than one criterion is called “{name}”.")
        for item in self.scored:
            if item.name and not all(item.levels):
                gaps.append(f"Describe every mark from 0 to 5 for “{item.name}”.")
        if self.criterion(PRICE):
            if self.best_price is None or self.worst_price is None:
                gaps.append("Give both ends of the price range: the costs that earn a 5 and a 0.")
            elif self.best_price >= self.worst_price:
                gaps.append("The cost that earns a 5 must be under the cost that earns a 0.")
        return gaps

    def suggested_price_mark(self, cost: Decimal) -> int | None:
        """On a straight line between the anchors, to the nearest mark. No other offer enters."""
        best, worst = self.best_price, self.worst_price
        if best is None or worst is None or best >= worst:
            return None
        place = TOP * (Fraction(worst) - Fraction(cost)) / Fraction(worst - best)
        return max(0, min(TOP, floor(place + Fraction(1, 2))))
