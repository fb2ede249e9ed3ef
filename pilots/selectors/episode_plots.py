"""What the templates of an episode's signals draw. Each function raises `InspectionError`."""

from typing import Any

from pilots.models import CopyPair
from pilots.models.episodes import StoredFindings
from pilots.rules import pair_plots, plots, timeline
from pilots.rules.readings import NEED_ATTENTION
from pilots.selectors import playback


def alone(episode: playback.Playable, findings: StoredFindings) -> dict[str, Any]:
    """With a mark on the timeline, and a band over the plots, for each stretch at fault."""
    found = playback.signals(episode)
    faults = {name: each for name, each in findings.items() if each["outcome"] in NEED_ATTENTION}
    lanes = timeline.lanes(plots.bands(found, faults))
    return {
        "plots": plots.plots(found),
        "lanes": lanes,
        "bands": [mark for lane in lanes for mark in lane.marks],
        "seconds": max(found["seconds"], default=0),
    }


def over_original(pair: CopyPair) -> dict[str, Any]:
    own, theirs = playback.signals(pair.episode), playback.signals(pair.original)
    has_state = any(channel["state"] for channel in own["channels"])
    kind = "state" if has_state and pair.found["evidence"] != "actions" else "action"
    return {
        "plots": pair_plots.overlaid(own, theirs, pair.stretches, kind),
        "kind": kind,
        "seconds": max(own["seconds"], default=0),
    }
