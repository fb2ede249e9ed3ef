"""From three sets of examples to a verdict on the candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspection.episodes import Array
from inspection.probe import training
from inspection.probe.findings import Cause, HarmedChannel, ProbeFinding, Verdict
from inspection.probe.policy import Neighbours, nearest_mean
from inspection.probe.tables import STILL, Scale, Table
from inspection.worker.examples import Examples

LEAST_REFERENCE, LEAST_CANDIDATE = 3, 3
TRAINING_ROWS, REFERENCE_ROWS, LEAST_BASELINE_ROWS = 8000, 1500, 1000
#: The candidate's share of the training rows. A small batch gets enough for its faults to show.
LEAST_SHARE, MOST_SHARE = 0.25, 0.9
#: The smallest change in error that is worth naming.
SMALLEST_EFFECT = 0.1
#: Errors against that of a constant action: below the first a policy has learnt something, and
#: above the second it has learnt something wrong.
LEARNT, MISLED = 0.9, 1.5
#: One channel ruins a policy if its error surely grows by half, and by this much of its spread.
RUINED_CHANGE, RUINED_GROWTH = 0.5, 0.2
INPUT_NAMES = {"scene": "the positions of objects", "picture": "the pictures"}


@dataclass(frozen=True)
class Sample:
    """Episodes that were read, standing for a set of `seconds`."""

    examples: Sequence[Examples]
    seconds: float


def compare(reference: Sample, baseline: Sample, candidate: Sample, seed: int = 0) -> ProbeFinding:
    """All three must have the same channels, in the same order."""
    if len(reference.examples) < LEAST_REFERENCE:
        return ProbeFinding(abstained=f"it takes at least {LEAST_REFERENCE} reference episodes")
    if len(candidate.examples) < LEAST_CANDIDATE:
        return ProbeFinding(abstained=f"it takes at least {LEAST_CANDIDATE} episodes to train on")
    if not baseline.examples:
        return ProbeFinding(abstained="there are no other episodes to compare it with")
    inputs, notes = _shared_inputs([*reference.examples, *baseline.examples, *candidate.examples])
    scale, random = Scale(reference.examples, inputs), np.random.default_rng(seed)
    share = candidate.seconds / (candidate.seconds + baseline.seconds)
    share = min(max(share, LEAST_SHARE), MOST_SHARE)
    held_out = scale.table(reference.examples).thinned(REFERENCE_ROWS, random)
    new = scale.table(candidate.examples).thinned(round(TRAINING_ROWS * share), random)
    most = max(len(new.episodes) * (1 / LEAST_SHARE - 1), LEAST_BASELINE_ROWS)
    most = min(most, TRAINING_ROWS * (1 - share))
    old = scale.table(baseline.examples).thinned(round(most), random)

    errors = training.errors(held_out, old, new, random)
    verdict, abstained = _verdict(errors), ""
    has_learnt = min(errors.without[0], errors.with_it[0]) < LEARNT * errors.guessing
    is_misled = verdict == "hurts" and errors.with_it[0] > MISLED * errors.guessing
    if not (has_learnt or is_misled):
        verdict = "no_clear_effect"
        abstained = "with or without it, the policy does little better than a constant action"
    names = reference.examples[0].action_names
    return ProbeFinding(
        change=round(float(errors.change[0]), 4),
        low=round(float(errors.low[0]), 4),
        high=round(float(errors.high[0]), 4),
        verdict=verdict,
        abstained=abstained,
        channels=_harmed(errors, held_out, new, names) if verdict == "hurts" else [],
        notes=notes,
    )


def _shared_inputs(episodes: Sequence[Examples]) -> tuple[list[str], list[str]]:
    """The inputs that every episode has, and a note on each of the others."""
    shared, notes = [], []
    for name in dict.fromkeys(name for each in episodes for name in each.inputs):
        widths = {each.inputs[name].shape[1] if name in each.inputs else 0 for each in episodes}
        if len(widths) == 1:
            shared.append(name)
        else:
            notes.append(f"Not every episode has {INPUT_NAMES[name]}, so they were not used.")
    return shared, notes


def _verdict(errors: training.Errors) -> Verdict:
    change, low, high = errors.change[0], errors.low[0], errors.high[0]
    if (low > 0 and change >= SMALLEST_EFFECT) or _ruined(errors).any():
        return "hurts"
    return "helps" if high < 0 and change <= -SMALLEST_EFFECT else "no_clear_effect"


def _ruined(errors: training.Errors) -> Array:
    """By channel. Among many joints, the mean would hide a reversed gripper."""
    growth = errors.with_it - errors.without
    return ((errors.low > RUINED_CHANGE) & (growth > RUINED_GROWTH))[1:]


def _harmed(
    errors: training.Errors, reference: Table, candidate: Table, names: Sequence[str]
) -> list[HarmedChannel]:
    growth = (errors.with_it - errors.without)[1:]
    named = _ruined(errors) | ((errors.low[1:] > 0) & (growth > growth.max() / 3))
    theirs = nearest_mean([Neighbours.among(candidate.inputs, candidate.actions, reference.inputs)])
    return [
        HarmedChannel(
            names[at],
            round(float(errors.change[at + 1]), 4),
            _cause(reference.actions[:, at], theirs[:, at]),
        )
        for at in np.argsort(-growth)
        if named[at]
    ]


def _cause(ours: Array, theirs: Array) -> Cause:
    """From what the reference did, and what the candidate did at the moments most like those."""
    if min(ours.std(), theirs.std()) < max(STILL, abs(ours.mean()) / 5):
        # A command that is held throughout, as a closed gripper is.
        level = abs(ours.mean())
        if level > STILL and abs(ours.mean() + theirs.mean()) < level / 4:
            return "reversed"
    if min(ours.std(), theirs.std()) < STILL:
        return ""
    agreement = np.corrcoef(ours, theirs)[0, 1]
    if agreement < -0.5:
        return "reversed"
    return "rescaled" if agreement > 0.5 and not 0.2 < theirs.std() / ours.std() < 3 else ""
