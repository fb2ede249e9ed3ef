"""Runs the steps of an inspection, decoding in this process to spare a worker's start-up."""

import json
from unittest import mock

from inspection import Profile, judge, open_delivery
from inspection.steps import listing
from inspection.synthetic import write_lerobot
from inspection.worker import client
from inspection.worker.source import Source
from tests.inspection.deliveries import take


def stored(document):
    """As a database gives it back: strict JSON, with the keys in an order of its own."""
    return json.loads(json.dumps(document, allow_nan=False, sort_keys=True))


class InProcess(client.Worker):
    def ask(self, action, entry=None, **arguments):
        source = Source(self.root, self.profile)
        return getattr(source, action)(*filter(None, [entry]), **arguments)


def measure(path, profile=None, video=True):
    """`video` may be a slice of the episodes."""
    with mock.patch.object(listing, "Worker", InProcess):
        opened = open_delivery(path, profile, fingerprints=False)
    source = Source(opened.root, profile or Profile())
    filmed = opened.episodes[slice(None) if video is True else video or slice(0)]
    measurements = []
    for entry in opened.episodes:
        rows = stored(source.rows(entry))
        decode = entry in filmed and rows.get("cameras")
        measurements.append((entry, rows, stored(source.video(entry)) if decode else None))
    return measurements, stored(opened.declared)


def audit(path, *, urdf=None, video=True, **settings):
    profile = Profile.from_json(settings)
    measurements, declared = measure(path, profile, video)
    return judge(measurements, profile=profile, urdf=urdf, declared=declared)


def audit_takes(folder, takes, *, fps=30, version="v2.1", **settings):
    return audit(write_lerobot(folder, takes, fps=fps, version=version), **settings)


def blind(count=5, **options):
    """Healthy episodes without cameras."""
    return [take(seed, cameras=(), **options) for seed in range(count)]


def outcomes(report, check):
    return [episode.checks[check].outcome for episode in report.episodes]


def reason(report, check, at=0):
    return report.episodes[at].checks[check].reason


def edit_json(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))
