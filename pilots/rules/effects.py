"""What trials say that data did for a policy, in plain words. No threshold takes part."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from pilots.rules.evidence import Count, PairedTrials, Trials
from pilots.rules.metrics import Metric
from pilots.rules.trials import arms
from sheets.words import count

Effect = Literal["helps", "no_clear_effect", "hurts"]
WORDS: dict[Effect, str] = {
    "helps": "Helps",
    "no_clear_effect": "No clear effect",
    "hurts": "Hurts",
}
TONES: dict[Effect, str] = {"helps": "good", "no_clear_effect": "warn", "hurts": "bad"}


def effect(delta: Metric) -> Effect | None:
    """None for another metric, and for one that was not measured."""
    if delta.key != "policy_delta" or delta.low is None or delta.high is None:
        return None
    return "helps" if delta.low > 0 else "hurts" if delta.high < 0 else "no_clear_effect"


def sentence(delta: Metric, trials: Trials | PairedTrials | None = None) -> str:
    """Such as "No clear effect: 60% → 66%, 50 trials each". Without trials, its first words."""
    found = effect(delta)
    if found is None or not trials:
        return WORDS[found] if found else ""
    counted = arms(trials)
    old, new = counted.baseline, counted.candidate
    size = f"{old.total:,} and {new.total:,} trials"
    if old.total == new.total:
        size = f"{count(new.total, 'trial')} each"
    # With as many places as it takes for different rates to read differently.
    places = next((n for n in range(3) if _rate(old, n) != _rate(new, n)), 0)
    return f"{WORDS[found]}: {_rate(old, places)} → {_rate(new, places)}, {size}"


def _rate(arm: Count, places: int) -> str:
    percent = Decimal(100 * arm.hits) / arm.total
    return f"{percent.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)}%"
