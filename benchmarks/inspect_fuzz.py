"""Fuzzes the readers with Atheris, which is not a dependency of the project.

    uv run --with atheris python benchmarks/inspect_fuzz.py TARGET -max_total_time=60

One file of a small healthy delivery is replaced, and the whole inspection run. Only an
`InspectionError` may come of it. Each distinct other failure is printed once, and the run goes on.
"""

import json
import random
import shutil
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))
with atheris.instrument_imports(include=["inspection"]):
    import inspection
    from inspection.readers import bags, lerobot, rlds  # noqa: F401
    from inspection.summary import sheet, summary

from mcap.writer import CompressionType
from tfrecord.writer import TFRecordWriter

from inspection.synthetic import write_lerobot
from tests.inspection import formats
from tests.inspection.audits import audit
from tests.inspection.deliveries import take, zipped
from tests.inspection.test_joint_limits import ARM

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
    elif kind == "zip":
        return zipped(write_lerobot(folder, [take(0, frames=3, cameras=())]))
    else:
        folder.mkdir()
        (folder / kind).write_text(
            {"urdf": ARM, "profile": "fps: 30\njoints: {a: {joint: b}}"}[kind]
        )
        return folder / kind
    return next(folder.rglob(name))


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


def main():
    target = sys.argv.pop(1)
    work = Path(tempfile.mkdtemp(prefix="tengate-fuzz-"))
    folder, corpus = work / "delivery", work / "corpus"
    path = seed_file(target, folder)
    original, seen = path.read_bytes(), set()
    # A record is framed afresh each time, or its checksum would turn every input away.
    framed = "tfrecord" in path.name
    corpus.mkdir()
    (corpus / "seed").write_bytes(original[12:-4] if framed else original)

    def attempt(data):
        if framed:
            parts = (len(data).to_bytes(8, "little"), data)
            data = b"".join(part + TFRecordWriter.masked_crc(part) for part in parts)
        elif ".json" in path.suffix and sum(data) % 2:
            data = with_odd_values(original.decode(), random.Random(data))
        path.write_bytes(data)
        try:
            if target == "urdf":
                inspection.urdf_joints(data.decode(errors="replace"))
            elif target == "profile":
                inspection.Profile.load(path)
            elif target == "zip":
                shutil.rmtree(work / "unpacked", ignore_errors=True)
                inspection.unpack(path, work / "unpacked")
            elif path.name == "SHA256SUMS":
                inspection.verify_files(folder)
            else:
                report = audit(folder, urdf=ARM)
                stored = [
                    report.to_json(),
                    [e.to_json() for e in inspection.open_delivery(folder).episodes],
                ]
                # What PostgreSQL can store, and a terminal can print.
                text = json.dumps(
                    [stored, summary(report, ""), sheet(report)],
                    allow_nan=False,
                    ensure_ascii=False,
                )
                assert b"\\u0000" not in text.encode().replace(b"\\\\", b"")
        except inspection.InspectionError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [f for f in frames if "/inspection/" in f.filename or f.filename == __file__][
                -1
            ]
            if (key := (type(error), place.filename, place.lineno)) not in seen:
                seen.add(key)
                print(
                    f"FOUND {target}: {error!r:.200} at {place.filename}:{place.lineno}", flush=True
                )

    warnings.simplefilter("error")
    atheris.Setup([*sys.argv, f"-artifact_prefix={work}/", "-timeout=30", str(corpus)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
