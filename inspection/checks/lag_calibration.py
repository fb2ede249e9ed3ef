"""Learns from a rig's episodes which estimators of camera lag to trust, and how far."""

import math
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Literal

from inspection.checks import rigs
from inspection.checks.findings import Lag
from inspection.measurement_types import LagEstimate, LagPeak
from inspection.vision import lag

# Sound estimators differ by about this much, so no verdict on a constant lag is any finer.
METHOD_ERROR_MS = 10.0
# An estimate's standard error is about this share of its `doubt_ms`.
DOUBT_TO_ERROR = 0.3
MAX_ERROR_MS = 40.0
MIN_LEAD = 0.5
# Below these shares of the rig's usual peak, the picture may belong to another episode.
MIN_FIT = 0.55
MIN_TOP = 2 / 3
# A chance match can lie anywhere in the search, so one far from the rig's lag needs more proof.
FAR_MS = 120.0
FAR_FIT = 0.8


@dataclass(frozen=True)
class EstimatorStats:
    """How one estimator behaves on one camera of one rig."""

    centre: float
    error: float
    top: float
    rise: float
    lead: float


@dataclass(frozen=True)
class Reading:
    """One episode's lag, minus the rig's."""

    departure: float
    error: float
    # The picture follows the joints less well than is usual, as another episode's would.
    weak: bool
    disputed: bool


@dataclass(frozen=True)
class EstimatorReading:
    """One estimator's reading of one episode."""

    estimator: str
    departure: float
    error: float
    lead: float
    convincing: bool


def _vote(name: str, peak: LagPeak, stats: EstimatorStats) -> EstimatorReading:
    error = max(stats.error, DOUBT_TO_ERROR * peak["doubt_ms"])
    convincing = peak["lead"] >= stats.lead / 2 and error <= 3 * stats.error
    return EstimatorReading(name, peak["ms"] - stats.centre, error, peak["lead"], convincing)


def _fit(
    estimate: LagEstimate, trusted: dict[str, EstimatorStats], measure: Literal["rise", "top"]
) -> float:
    """How well the picture follows the joints, as a share of what is usual for the rig.

    Estimators are weighted by their usual error on the rig. Weighting by the error in this episode
    would ignore exactly the estimator that finds no match.
    """
    usual = {name: getattr(stats, measure) for name, stats in trusted.items()}
    shares = [estimate[name][measure] / usual[name] if name in estimate else 0 for name in trusted]
    return fmean(shares, [stats.error**-2 for stats in trusted.values()])


class CameraCalibration:
    """One camera of one rig, calibrated on its own episodes."""

    def __init__(self, estimates: list[LagEstimate]) -> None:
        self.alone = len(estimates) < 3
        self.tracks = _by_agreement(estimates) if self.alone else _by_steadiness(estimates)
        self.ms, self.margin, self.episodes = 0.0, 0.0, 0
        readings = [r for e in estimates if (r := self.read(e)) and not r.weak]
        near = [r.departure for r in readings if abs(r.departure) < 3 * r.error]
        if not near:
            self.tracks = {}
            return
        weights = [stats.error**-2 for stats in self.tracks.values()]
        self.centre = fmean([stats.centre for stats in self.tracks.values()], weights)
        self.ms, self.episodes = self.centre + fmean(near), len(near)
        error = min(stats.error for stats in self.tracks.values())
        # Close to Student's t, which is not worth importing scipy for.
        self.margin = (1.96 + 2.7 / max(len(near) - 1, 1)) * error / math.sqrt(len(near))

    def read(self, estimate: LagEstimate) -> Reading | None:
        votes = [_vote(n, estimate[n], stats) for n, stats in self.tracks.items() if n in estimate]
        best = min(votes, key=lambda vote: vote.error, default=None)
        if best is None or best.error > 2 * MAX_ERROR_MS:
            return None
        # The estimators share their errors, so a much worse one adds bias and little else.
        peers = [vote for vote in votes if vote.error < 1.5 * best.error]
        near = [v for v in peers if abs(v.departure - best.departure) < 3.5 * best.error]
        # Any one estimator can miss in a sound episode, so two that agree need no third.
        used = {v.estimator: self.tracks[v.estimator] for v in near} if near[1:] else self.tracks
        fit, top = _fit(estimate, used, "rise"), _fit(estimate, used, "top")
        weak = fit < MIN_FIT or top < MIN_TOP or not any(vote.convincing for vote in near)
        if abs(best.departure) > FAR_MS:
            seconded = sum(abs(v.departure - best.departure) < 3.5 * v.error for v in votes) > 1
            weak |= fit < FAR_FIT or (len(self.tracks) > 1 and not seconded)
        return Reading(
            departure=fmean([v.departure for v in near], [v.error**-2 for v in near]),
            error=best.error,
            weak=weak,
            disputed=any(vote.lead > best.lead - 0.1 for vote in peers if vote not in near),
        )

    def pooled(self, tolerance: float, stamp_offset: float) -> Lag | None:
        if not self.tracks:
            return None
        size, unsure = abs(self.ms), self.margin + METHOD_ERROR_MS
        stamped = stamp_offset <= tolerance and size <= tolerance
        verdict: Literal["met", "missed", "unproven"] = "unproven"
        if size - unsure > tolerance:
            verdict = "missed"
        elif size + unsure <= tolerance or stamped:
            verdict = "met"
        ms, low, high = (round(self.ms + side * self.margin, 1) for side in (0, -1, 1))
        return Lag(ms, low, high, self.episodes, verdict)


def _stats(peaks: list[LagPeak]) -> EstimatorStats:
    lags = [peak["ms"] for peak in peaks]
    floor = DOUBT_TO_ERROR * median(peak["doubt_ms"] for peak in peaks)
    top = max(median(peak["top"] for peak in peaks), 1e-4)
    rise = max(median(peak["rise"] for peak in peaks), 1e-4)
    lead = median(peak["lead"] for peak in peaks)
    return EstimatorStats(median(lags), max(rigs.spread(lags), floor, 3.0), top, rise, lead)


def _by_steadiness(estimates: list[LagEstimate]) -> dict[str, EstimatorStats]:
    """The estimators that beat their decoys, and read much the same in most episodes."""
    trusted = {}
    for name in lag.ESTIMATORS:
        peaks = [estimate[name] for estimate in estimates if name in estimate]
        if len(peaks) < max(3, 0.6 * len(estimates)):
            continue
        stats = _stats(peaks)
        close = [peak for peak in peaks if abs(peak["ms"] - stats.centre) < 2.5 * MAX_ERROR_MS]
        steady = stats.error <= MAX_ERROR_MS and len(close) >= 0.7 * len(peaks)
        # A peak that is no better than its decoys agrees by chance, and confirms nothing.
        confirmed = sum(peak["lead"] >= MIN_LEAD / 2 for peak in close) >= 3
        if steady and confirmed and stats.lead >= MIN_LEAD:
            trusted[name] = stats
    return trusted


def _by_agreement(estimates: list[LagEstimate]) -> dict[str, EstimatorStats]:
    """One or two episodes cannot show steadiness, so estimators must be sure and agree."""
    trusted = {}
    for name in lag.ESTIMATORS:
        peaks = [estimate[name] for estimate in estimates if name in estimate]
        # One short episode holds so few movements that they can match by chance.
        lead = 0.8 if len(peaks) == 1 and peaks[0]["seconds"] < 20 else 0.65
        if len(peaks) == len(estimates) and all(peak["lead"] >= lead for peak in peaks):
            stats = _stats(peaks)
            error = max(stats.error, abs(peaks[0]["ms"] - peaks[-1]["ms"]) / 2)
            if error <= MAX_ERROR_MS / 2:
                trusted[name] = replace(stats, error=error)
    centres = [stats.centre for stats in trusted.values()]
    return trusted if len(trusted) >= 2 and max(centres) - min(centres) <= 25 else {}


Rig = CameraCalibration
Track = EstimatorStats
Vote = EstimatorReading
