"""Plants faults in real episodes, and counts what a check catches and what it wrongly blames.

Each module beside this one measures one check, and has a `main()`:

    rates = Rates("readings")
    for recording in recordings("koch", "g1-joints", video=False):
        rates.sound(recording.judge().episodes)
        for at, episode in enumerate(recording.episodes):
            rates.planted("stale state", recording.judge({at: stale(episode)}).episodes[at])
    rates.show()
"""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from inspection import Profile, judge, open_delivery
from inspection.worker.source import Source


class _InMemory(Source):
    def __init__(self, root, profile, episode):
        super().__init__(root, profile)
        self.episode = episode

    def read(self, entry):
        return self.episode


class Recording:
    """A delivery that is measured once, and whose episodes can be judged again with a fault."""

    def __init__(self, folder, *, video=True, profile=None):
        self.name, self.video, self.profile = Path(folder).name, video, profile or Profile()
        self.delivery = open_delivery(folder, self.profile, fingerprints=False)
        self.entries = self.delivery.episodes
        source = Source(self.delivery.root, self.profile)
        self.episodes = [source.read(entry) for entry in self.entries]

    def measure(self, at, episode):
        """What `judge` takes for `episode`, standing in the place of episode number `at`."""
        source, entry = _InMemory(self.delivery.root, self.profile, episode), self.entries[at]
        video = source.video(entry) if self.video and episode.cameras else None
        return entry, source.rows(entry), video

    @cached_property
    def untouched(self):
        return [self.measure(at, episode) for at, episode in enumerate(self.episodes)]

    def judge(self, changed=None, **options):
        """The report, with the episodes in `changed` (by number) in place of the recorded ones."""
        measured = list(self.untouched)
        for at, episode in (changed or {}).items():
            measured[at] = self.measure(at, episode)
        return judge(measured, profile=self.profile, declared=self.delivery.declared, **options)


def recordings(*names, **options):
    """The named folders of TENGATE_RECORDINGS, as `Recording`s."""
    if not (root := os.environ.get("TENGATE_RECORDINGS")):
        raise SystemExit("Set TENGATE_RECORDINGS to the folder of public recordings.")
    return (Recording(Path(root, name), **options) for name in names)


class Rates:
    """One check's counts, printed as the rows of a Markdown table."""

    def __init__(self, check):
        self.check, self.rows = check, defaultdict(list)

    def count(self, label, happened):
        self.rows[label].append(bool(happened))

    def planted(self, fault, result, caught=("fail",)):
        """`result` is the faulty episode's, and `caught` the outcomes that are right for it."""
        self.count(f"{fault}: {' or '.join(caught)}", result.checks[self.check].outcome in caught)

    def sound(self, results):
        for outcome in ("fail", "warn"):
            for result in results:
                self.count(f"untouched: {outcome}", result.checks[self.check].outcome == outcome)

    def show(self):
        for label, found in self.rows.items():
            share = f"{sum(found)} of {len(found)} ({sum(found) / len(found):.1%})"
            print(f"| `{self.check}` | {label} | {share} |", flush=True)
