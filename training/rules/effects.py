"""One finding on what a delivery did for the buyer's policy."""

from typing import Literal

from core.documents import Document
from pilots.rules.effects import TONES, Effect


class PolicyEffect(Document):
    delivery: int
    #: The delivery's, such as "Lot 2".
    title: str
    #: Trials measure task success. A probe measures held-out action error, which is weaker.
    measure: Literal["trials", "probe"]
    verdict: Effect
    sentence: str
    #: The address of the training run, if somebody gave one.
    link: str = ""

    @property
    def tone(self) -> str:
        return TONES[self.verdict]
