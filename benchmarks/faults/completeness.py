"""Camera and joint streams that a reader cannot take, added to copies of real recordings."""

import json
import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.faults import Rates, Recording, recordings


def undeclared_camera(recording, scratch, chance):
    """A copy of the dataset, with one more camera's video for some of the episodes."""
    folder = shutil.copytree(recording.delivery.root, scratch / "dataset")
    for each in [folder, *folder.rglob("*")]:
        each.chmod(0o700)
    clip, faulty = min(folder.rglob("*.mp4")), set()
    for at, entry in enumerate(recording.entries):
        if entry.format.startswith("lerobot-v2") and chance.random() < 0.7:
            name = f"videos/chunk-000/spare/episode_{entry.source['episode']:06}.mp4"
            target = folder / entry.source["folder"] / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(clip, target)
            faulty.add(at)
    return folder, faulty


def damaged_joints(recording, scratch, chance):
    """The recording as clips with their joints beside them, some of which are damaged."""
    folder, faulty = scratch / "clips", set()
    folder.mkdir()
    clip = min(recording.delivery.root.rglob("*.mp4"))
    for at, episode in enumerate(recording.episodes):
        shutil.copy(clip, folder / f"take_{at}.mp4")
        rows = episode.state.values.tolist()
        damage = chance.choice(["", "cut", "ragged", "word"])
        row = rows[chance.randrange(len(rows))]
        if damage == "ragged":
            row.pop()
        elif damage == "word":
            row[0] = "error"
        text = json.dumps({"joints": rows})
        kept = chance.randrange(len(text)) if damage == "cut" else None
        (folder / f"take_{at}.json").write_text(text[:kept])
        faulty |= {at} if damage else set()
    return folder, faulty


def main():
    rates, chance = Rates("completeness"), random.Random(1)
    for recording in recordings("koch", "g1-joints", "bridge", "droid", "b601", video=False):
        rates.sound(recording.judge().episodes)
    for recording in recordings("cr5", "g1", "gr1-sim", video=False):
        rates.sound(recording.judge().episodes)
        for plant in (undeclared_camera, damaged_joints):
            with tempfile.TemporaryDirectory() as scratch:
                folder, faulty = plant(recording, Path(scratch), chance)
                results = Recording(folder, video=False).judge().episodes
            rates.sound([each for at, each in enumerate(results) if at not in faulty])
            for at in faulty:
                rates.planted(plant.__name__.replace("_", " "), results[at], ("warn",))
    rates.show()
