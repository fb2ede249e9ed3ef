"""Fuzzes the readers with Atheris, which is not a dependency of the project.

    uv run --with atheris python benchmarks/inspect_fuzz.py TARGET -max_total_time=60

A target is one of our parsers, which is given the bytes directly, or a layout and a file, which is
replaced in a small healthy delivery before the whole inspection is run. Only an `InspectionError`
may come of it. Each distinct other failure is printed once, with its input, and the run goes on.

For the targets in `QUICK`, most inputs go through one episode's rows alone, which is far faster.
"""

import json
import random
import re
import sys
import tempfile
import traceback
import warnings
import zlib
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))
with atheris.instrument_imports(include=["inspection", "tarfile", "zipfile"]):
    import inspection
    from inspection.readers import bags, clips, lerobot, rlds  # noqa: F401
    from inspection.reports.summary import sheet, summary

from mcap.writer import CompressionType
from tfrecord.writer import TFRecordWriter

from inspection.files import walk
from inspection.synthetic import write_lerobot
from inspection.worker.source import Source
from tests.inspection import formats
from tests.inspection.audits import measure
from tests.inspection.deliveries import take
from tests.inspection.lerobot_v1 import write_lerobot_v1
from tests.inspection.parsing import PARSERS
from tests.inspection.test_joint_limits import ARM
from tests.inspection.test_side_files import WRITERS, film

QUICK = r"clips:|v1:|.*stats\.json"
WHOLE_EVERY = 64
ODD = [
    None,
    True,
    -1,
    0,
    1e-320,
    1e308,
    10**30,
    float("nan"),
    "",
    "../x",
    "\0",
    "\ud800",
    "9" * 30,
    [],
    {},
    [[]],
    [{}],
]


def takes(count=2, frames=32):
    return [take(seed, frames=frames, size=(24, 18)) for seed in range(count)]


def seed_file(target, folder):
    """Write a delivery, and return the file to replace."""
    kind, _, name = target.partition(":")
    if kind in ("v2.1", "v3.0"):
        write_lerobot(folder, takes(), version=kind)
        (folder / "SHA256SUMS").write_text(f"{'0' * 64}  meta/info.json\nMD5 (a) = {'0' * 32}\n")
        figures = {"action": {key: [0.5] * 6 for key in ("min", "max", "mean", "std")}}
        (folder / "meta/stats.json").write_text(json.dumps(figures))
        line = json.dumps({"episode_index": 0, "stats": figures})
        (folder / "meta/episodes_stats.jsonl").write_text(line)
    elif kind == "v1":
        write_lerobot_v1(folder, takes(), "parquet" if name.endswith(".parquet") else "arrow")
    elif kind == "clips":
        film(folder, "take_1.mp4")
        writer = next(key for key in WRITERS if key.endswith(name))
        (folder / name).parent.mkdir(exist_ok=True)
        WRITERS[writer](folder / name)
    elif kind == "rlds":
        formats.write_rlds(folder, {"train": [takes(1, 3)]}, "zlib")
    elif kind == "mcap":
        plain = {"compression": CompressionType.NONE, "enable_crcs": False}
        records = (
            formats.messages(takes(1, 3)[0], formats.raw_image)
            + formats.messages(take(0, frames=30, cameras=()))[6:]
        )
        formats.write_mcap(folder / "run.mcap", records, {"site": "a"}, **plain)
    elif kind == "bag":
        formats.write_bag(folder, formats.messages(takes(1, 3)[0]))
    else:
        folder.mkdir()
        (folder / "profile").write_text("fps: 30\njoints: {a: {joint: b}}")
        return folder / "profile"
    return min(folder.rglob(name))


def with_odd_values(text, chance):
    """Flipped bytes seldom change a value's type, so JSON also has whole values swapped."""

    def swap(value):
        if chance.random() < 0.04:
            return chance.choice(ODD)
        if isinstance(value, dict):
            return {chance.choice([k] * 99 + ["\ud800\0"]): swap(v) for k, v in value.items()}
        return [swap(item) for item in value] if isinstance(value, list) else value

    documents = text.splitlines() if text.count("\n{") else [text]
    return "\n".join(json.dumps(swap(json.loads(each))) for each in documents).encode()


def check_storable(document):
    """What PostgreSQL can store, and a terminal can print."""
    text = json.dumps(document, allow_nan=False, ensure_ascii=False)
    assert b"\\u0000" not in text.encode().replace(b"\\\\", b"")


def first_episode(target, folder, path):
    """A function that reads the file again, and measures one episode's rows with it."""
    [(listed, _, _), *_], _ = measure(folder, video=False)

    def read():
        source, entry, said = Source(folder, inspection.Profile()), listed, None
        if target.startswith("v1:"):
            entries = source.listing("lerobot", "", list(walk(folder))).entries
            entry, said = [*entries, listed][0], [each.to_json() for each in entries[:2]]
        elif target.startswith("clips:"):
            # A table that cannot be described is still named by the episode.
            with suppress(inspection.InspectionError):
                said = source.describe("video", path.relative_to(folder).as_posix())
        rows = source.rows(entry)
        judged = inspection.judge([(entry, rows, None)], checks=["structure", "metadata"])
        return [said, rows, judged.episodes[0].to_json(), judged.notes]

    return read


def whole_inspection(target, folder):
    """A function of one file's bytes, and the bytes to start from."""
    path = seed_file(target, folder)
    original = path.read_bytes()
    # A record is framed afresh each time, or its checksum would turn every input away.
    framed = "tfrecord" in path.name
    quick = first_episode(target, folder, path) if re.match(QUICK, target) else None

    def read(data):
        if framed:
            parts = (len(data).to_bytes(8, "little"), data)
            data = b"".join(part + TFRecordWriter.masked_crc(part) for part in parts)
        elif ".json" in path.suffix and sum(data) % 2:
            data = with_odd_values(original.decode(), random.Random(data))
        # A file that is emptied and written again is flushed to the disk.
        path.unlink()
        path.write_bytes(data)
        if target == "profile":
            inspection.Profile.load(path)
        elif path.name == "SHA256SUMS":
            inspection.verify_files(folder)
        elif quick and zlib.crc32(data) % WHOLE_EVERY:
            check_storable(quick())
        else:
            measured, declared = measure(folder)
            report = inspection.judge(measured, urdf=ARM, declared=declared)
            entries = [entry.to_json() for entry, _, _ in measured]
            check_storable([report.to_json(), entries, summary(report, ""), sheet(report)])

    return read, lambda: [original[12:-4] if framed else original]


def main():
    target = sys.argv.pop(1)
    work = Path(tempfile.mkdtemp(prefix="tengate-fuzz-"))
    read, seeds = PARSERS.get(target) or whole_inspection(target, work / "delivery")
    corpus, seen = work / "corpus", set()
    corpus.mkdir()
    for number, seed in enumerate(seeds()):
        (corpus / str(number)).write_bytes(seed)

    def attempt(data):
        try:
            read(data)
        except inspection.InspectionError:
            pass
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (key := (type(error), place.filename, place.lineno)) not in seen:
                seen.add(key)
                (kept := work / f"found-{len(seen)}").write_bytes(data)
                print(
                    f"FOUND {error!r:.200} at {place.filename}:{place.lineno}: {kept}", flush=True
                )

    warnings.simplefilter("error")
    atheris.Setup([*sys.argv, f"-artifact_prefix={work}/", "-timeout=30", str(corpus)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
