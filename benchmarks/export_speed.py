"""The cost of writing a training set, its memory at ten times the hours, and resuming.

    python benchmarks/export_speed.py [cpu] [memory] [resume]

`cpu` and `resume` use the public recording `cr5` under TENGATE_RECORDINGS. `cpu` and `memory`
measure the writer alone, in a new process that is given an inspected plan, with its start-up and
its worker included.
"""

import hashlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from inspect_speed import BARE_DECODE, run

from inspection import Profile
from inspection.checks import Measured
from inspection.export import Candidate, Options, Origin, make_plan, prepare
from inspection.steps.running import measure
from inspection.synthetic import simulate, write_lerobot, write_video

WRITE = """
import pathlib, pickle, sys
from inspection.export import write
write(pickle.loads(pathlib.Path(sys.argv[1]).read_bytes()), pathlib.Path("set").absolute(), jobs=1)
"""
# A process's peak memory starts at that of its parent, so the parent is a small one.
SMALL_PARENT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def planned(folder):
    origin, options = Origin(folder.name, folder.resolve()), Options(fix_lag=True)
    episodes = [Measured(*each) for each in measure(folder, Profile(), jobs=1).episodes]
    candidates = [Candidate(each.entry.id, origin, each) for each in episodes]
    return make_plan(prepare(candidates, options), options)


def writing(plan, work):
    (work / "plan").write_bytes(pickle.dumps(plan))
    return [sys.executable, "-c", WRITE, work / "plan"]


def repeated(plan, times):
    """The same episodes again under other numbers. The writer reads and writes each in full."""
    items = [
        replace(item, key=str(at), entry=replace(item.entry, index=at))
        for at, item in enumerate(plan.items * times)
    ]
    return replace(plan, items=items)


def cpu(work):
    import av

    source = Path(os.environ["TENGATE_RECORDINGS"], "cr5")
    again = shutil.copytree(source, work / "h264", copy_function=shutil.copyfile)
    for path in again.rglob("*.mp4"):
        with av.open(source / path.relative_to(again)) as container:
            pictures = (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))
            write_video(path, pictures, 10, preset="veryfast", crf="30", g="2")
    for name, folder in (("AV1", source), ("H.264", again)):
        plan, bare = planned(folder), run([sys.executable, "-c", BARE_DECODE, folder]).cpu
        for times in (1, 10):
            used = run(writing(repeated(plan, times), work)).cpu
            print(
                f"{name}, {2733 * times:,} frames: {used:.2f} CPU s, against {bare * times:.1f} s "
                f"of decoding: {used / bare / times:.3f}"
            )


def memory(work):
    takes = [simulate(seed, frames=1800, camera_lag_ms=66) for seed in range(3)]
    plan = planned(write_lerobot(work / "minutes", takes))
    for hours in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            command = [
                sys.executable,
                "-c",
                SMALL_PARENT,
                *writing(repeated(plan, 20 * hours), work),
            ]
            peak = float(subprocess.check_output(command, cwd=folder))
        print(f"{hours} h in {60 * hours} episodes: {peak:.0f} MB in the largest process")


def resume(work):
    source = Path(os.environ["TENGATE_RECORDINGS"], "cr5")

    def command(out):
        return [sys.executable, "-m", "tengate", "export", source, out, "--fix-lag", "--jobs", "1"]

    def kill_after(pattern, files):
        process = subprocess.Popen(command(work / "killed"), start_new_session=True)
        while len(list((work / "killed").glob(pattern))) < files:
            if process.poll() is not None:
                raise SystemExit("The export ended before it could be killed.")
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def hashes(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {p.relative_to(folder): hashlib.sha256(p.read_bytes()).digest() for p in files}

    whole = run(command(work / "whole")).cpu
    kill_after(".tengate-unfinished/*/video/*.json", 6)
    kill_after("videos/*/*/*.mp4", 4)
    rest = run(command(work / "killed")).cpu
    same = hashes(work / "killed") == hashes(work / "whole")
    print(
        f"Killed while inspecting and again while writing: the rest took {rest:.1f} CPU s, against "
        f"{whole:.1f} s for a whole export. The files are {'the same' if same else 'DIFFERENT'}."
    )


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    parts = {"cpu": cpu, "memory": memory, "resume": resume}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
