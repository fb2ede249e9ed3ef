"""Whether an imported label audit, or a set of trials, is enough to go by."""

from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction

from pilots.rules import sampling, trials
from pilots.rules.evidence import Count, PairedTrials, Trials
from pilots.rules.review_sheets import EpisodeIndex
from sheets import Table, words

#: The least size of an imported audit. Tengate cannot know how many labels there are.
FEWEST_OUTSIDE = 30

#: A batch's number or None, and the episode or else the item.
Name = tuple[int | None, str]


def names(table: Table) -> list[Name]:
    found = ((_number(row["batch"]), row["episode_id"] or row["item_id"]) for row in table.rows)
    return list(dict.fromkeys(found))


def _number(batch: str | None) -> int | None:
    """A labelling tool may have batches of its own, with names."""
    return int(batch) if batch and batch.isdecimal() and len(batch) < 9 else None


def episodes_named(
    named: Iterable[Name], directory: EpisodeIndex
) -> Mapping[Name, list[int]] | None:
    """None unless most rows name an episode. The others are of segments, frames or clips."""
    found = {(batch, name): directory.find(name, batch) for batch, name in named}
    return found if 2 * sum(map(bool, found.values())) > len(found) else None


def not_the_draw(named: Mapping[Name, list[int]], drawn: Collection[int]) -> str:
    """Why an audit of whole episodes is not one of those drawn; blank if it is."""
    if not drawn:
        return (
            "It names episodes, but none has been drawn for the audit. "
            "Under Review, draw the sample and export it."
        )
    if strays := [name for (_, name), keys in named.items() if not any(k in drawn for k in keys)]:
        return f"It names {len(strays):,} outside the drawn sample, such as “{strays[0]}”."
    held = {next(key for key in keys if key in drawn) for keys in named.values()}
    if left := len(drawn) - len(held):
        return f"It leaves out {left:,} of the {len(drawn):,} episodes that were drawn."
    return ""


def too_small(count: Count, usable_episodes: int, share: Decimal) -> str:
    planned = sampling.size(usable_episodes, share)
    if count.total >= max(planned, FEWEST_OUTSIDE):
        return ""
    held = f"It holds {words.count(count.total, 'label')}"
    if planned > FEWEST_OUTSIDE:
        return f"{held}, and the plan asks for {planned:,} of {usable_episodes:,} usable episodes."
    return f"{held}, and a sample that was drawn elsewhere needs {FEWEST_OUTSIDE}."


def too_few(found: Trials | PairedTrials, planned: int) -> str:
    both = trials.arms(found)
    fewest = min(both.candidate.total, both.baseline.total)
    if 0 < fewest < planned:
        return f"The plan asks for {planned:,} of each policy, and one has only {fewest:,}."
    return ""


def share(count: Count) -> Fraction:
    return Fraction(count.hits, count.total)
