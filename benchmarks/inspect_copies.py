"""What finding copies costs among 6,000 and among 60,000 episodes.

    python -m benchmarks.inspect_copies

The episodes are the hard case: all are performances of one task, of 900 rows by 14 joints. One in
a hundred is a part of an earlier one, with noise. The memory is the peak of the whole process.
"""

import resource
import sys
import time

import numpy as np

from inspection import Entry, judge
from inspection.checks import copies
from inspection.episodes import Episode, Stream
from inspection.signals.channels import layout

SIZES = (6_000, 60_000)
MOST_TIMES, MOST_MB = 15, 1000
ROWS, FPS, POSES = 900, 30, 30
NAMES = [f"joint_{number}" for number in range(14)]
TASK = np.random.default_rng(0).uniform(-0.6, 0.6, (POSES, len(NAMES)))


def performance(seed):
    """The task's poses, each reached a little differently and at its own pace."""
    random = np.random.default_rng(seed)
    poses = (TASK + random.normal(0, 0.06, TASK.shape)).astype(np.float32)
    arrivals = np.cumsum(random.uniform(0.85, 1.3, POSES)) - 1
    leg, share = np.divmod(np.interp(np.arange(ROWS) / FPS, arrivals, np.arange(POSES)), 1)
    leg, eased = leg.astype(int), (share**2 * (3 - 2 * share)).astype(np.float32)[:, None]
    return poses[leg] + np.diff(poses, axis=0, append=poses[-1:])[leg] * eased


def measured(number):
    if number % 100 == 99:
        random = np.random.default_rng(number)
        values = performance(original(number))[random.integers(200) : random.integers(700, ROWS)]
        values = values + random.normal(0, 0.003, values.shape)
    else:
        values = performance(number)
    episode = Episode(len(values), FPS, Stream(values, NAMES), Stream(values, NAMES))
    hours = episode.duration / 3600
    rows = {"version": 1, "frames": len(values), "hours": hours, "fingerprint": "", "clocks": []}
    rows |= copies.measure_rows(episode, layout(tuple(NAMES), tuple(NAMES), ()))
    return Entry(str(number), number, "lerobot-v3.0", len(values), hours), rows, None


def original(number):
    return number // 200 * 100


def main():
    episodes, seconds = [measured(number) for number in range(max(SIZES))], []
    print("| Episodes | CPU seconds | Copies found | Wrongly accused | Suspected | Peak MB |")
    for size in SIZES:
        start = time.process_time()
        results = judge(episodes[:size], checks=["copies"]).episodes
        seconds.append(time.process_time() - start)
        found = sum(result.duplicate_of is not None for result in results[99::100])
        accused = sum(result.duplicate_of is not None for result in results) - found
        suspected = sum(not result.pair.certain for result in results if result.pair)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        counts = f"{found} of {size // 100} | {accused} | {suspected}"
        print(f"| {size:,} | {seconds[-1]:.1f} | {counts} | {peak:.0f} |", flush=True)
    print(f"{seconds[1] / seconds[0]:.1f} times the cost; the target is {MOST_TIMES}.")
    return int(seconds[1] > MOST_TIMES * seconds[0] or peak > MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
