"""The speed and memory of `tengate inspect`, beside a bare decode and other checkers.

    python benchmarks/inspect_speed.py [rows] [video] [processes] [scale] [--peers VENV]

Each figure is a whole command, start-up and child processes included. The video is the public
recording `cr5` under TENGATE_RECORDINGS, as it is (AV1) and in H.264 with LeRobot's settings.
Generated deliveries are kept in --work, so a second run starts at once.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

TENGATE = [sys.executable, "-m", "tengate", "inspect"]
BARE_DECODE = """
import pathlib, sys, av
for path in pathlib.Path(sys.argv[1]).rglob("*.mp4"):
    with av.open(path) as container:
        container.streams.video[0].thread_count = 1
        for frame in container.decode(video=0):
            pass
"""
ROW_PEERS = {"lerobot-doctor": ["{}", "--json"], "rdq": ["check", "{}"]}
VIDEO_PEERS = {
    "physlint": ["check", "{}"],
    "rdq": ["check", "{}", "--video-full"],
    "kalanos": ["grade", "{}", "--full-frame-scan"],
}


@dataclass
class Run:
    cpu: float
    wall: float
    megabytes: float


def run(command, repeats=1):
    """The median of each figure over the repeats. Memory is that of the largest process."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            offline = os.environ | {"HF_HUB_OFFLINE": "1"}
            process = subprocess.Popen(
                command, stdout=output, stderr=output, cwd=folder, env=offline
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            text = output.read().decode(errors="replace")
        if process.returncode not in (0, 1) or "Traceback" in text:
            raise SystemExit(f"{command} did not finish:\n{text[-2000:]}")
        runs.append((usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024))
    return Run(*map(median, zip(*runs, strict=True)))


def write_rows(folder, hours, version):
    """Half-minute episodes of two seven-joint arms at 30 Hz."""
    import numpy as np

    from inspection.synthetic import JOINTS, simulate, write_lerobot

    takes = []
    for seed in range(round(120 * float(hours))):
        left, right = (simulate(2 * seed + side, frames=900, cameras=()) for side in (0, 1))
        left.state = np.hstack([right.state[:, :1], left.state, left.state[:, :1], right.state])
        left.action = np.hstack(
            [right.action[:, :1], left.action, left.action[:, :1], right.action]
        )
        left.names = [f"{side}_{name}" for side in ("left", "right") for name in ("roll", *JOINTS)]
        takes.append(left)
    write_lerobot(folder, takes, version=version)


def write_video(folder, codec, copies, version):
    """`cr5`, several times over. In v3.0 every episode is in one file."""
    import av

    from inspection import Profile, open_delivery, synthetic
    from inspection.worker.source import Source

    real = open_delivery(Path(os.environ["TENGATE_RECORDINGS"], "cr5"))
    clips = sorted(real.root.rglob("*.mp4"))
    if codec == "h264":
        encoded = [folder.parent / "h264" / clip.name for clip in clips]
        for clip, target in zip(clips, encoded, strict=True):
            if not target.exists():
                with av.open(clip) as source:
                    pictures = (
                        frame.to_ndarray(format="rgb24") for frame in source.decode(video=0)
                    )
                    synthetic.write_video(
                        target, pictures, 10, preset="medium", crf="30", g="2", threads="0"
                    )
        clips = encoded
    takes = []
    for entry in real.episodes * int(copies):
        episode = Source(real.root, Profile()).read(entry)
        # Stand-ins give the metadata its shape. The files are then replaced by the real video.
        pictures = {"top": synthetic.draw(episode.state.values, (16, 16))}
        state, action = episode.state, episode.action.values[:, :6]
        takes.append(
            synthetic.SyntheticEpisode(
                state.values, action, episode.row_times, pictures, names=state.names
            )
        )
    synthetic.write_lerobot(folder, takes, fps=10, version=version)
    info = json.loads((folder / "meta/info.json").read_text())
    info["features"]["observation.images.top"]["shape"] = [480, 640, 3]
    (folder / "meta/info.json").write_text(json.dumps(info))
    targets, clips = sorted(folder.rglob("*.mp4")), clips * int(copies)
    if version == "v3.0":
        join(clips, targets[0])
    else:
        for clip, target in zip(clips, targets, strict=True):
            shutil.copy(clip, target)


def join(clips, target):
    import av

    with av.open(target, "w") as output:
        stream, offset = None, 0
        for clip in clips:
            with av.open(clip) as source:
                original = source.streams.video[0]
                stream = stream or output.add_stream_from_template(original, opaque=True)
                for packet in source.demux(original):
                    if packet.size:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        output.mux(packet)
                offset += original.duration


class Bench:
    def __init__(self, options):
        self.work, self.peers, self.repeats = options.work.resolve(), options.peers, options.repeats

    def delivery(self, writer, *arguments):
        folder = self.work / "-".join(map(str, (writer.__name__, *arguments)))
        if not folder.exists():
            # In another process, because a child's peak memory starts from its parent's.
            partial = folder.with_name("partial")
            shutil.rmtree(partial, ignore_errors=True)
            command = [
                sys.executable,
                __file__,
                "--write",
                writer.__name__,
                partial,
                *map(str, arguments),
            ]
            subprocess.run(command, check=True)
            partial.rename(folder)
        return folder

    def ours(self, folder, *options):
        return run([*TENGATE, folder, "--json", *options], self.repeats)

    def peer(self, name, arguments, folder):
        return [self.peers.resolve() / "bin" / name, *(a.format(folder) for a in arguments)]

    def rows(self):
        for version in ("v2.1", "v3.0"):
            folder = self.delivery(write_rows, 5, version)
            command = [*TENGATE, folder, "--json"]
            print(f"5 h of rows, {version}: {run(command, max(self.repeats, 3)).cpu:.2f} CPU s")
            for name, arguments in ROW_PEERS.items() if self.peers else ():
                # Again and again while the peer runs, so that both meet the same machine.
                with ThreadPoolExecutor() as pool:
                    theirs, runs = pool.submit(run, self.peer(name, arguments, folder)), []
                    while not theirs.done():
                        runs.append(run(command).cpu)
                peer, ours = theirs.result().cpu, mean(runs)
                print(f"  {name}: {peer:.1f} to {ours:.2f}, {peer / ours:.1f} times (target: 10)")

    def video(self):
        for codec, target in (("h264", 1.35), ("av1", 1.15)):
            folder, frames = self.delivery(write_video, codec, 6, "v2.1"), 6 * 2733
            # At the same time, so that whatever else the machine does slows both alike.
            with ThreadPoolExecutor() as pool:
                decode = pool.submit(run, [sys.executable, "-c", BARE_DECODE, folder], self.repeats)
                ours, bare = self.ours(folder, "--jobs", "1"), decode.result()
            print(
                f"{frames:,} frames of {codec}: bare {frames / bare.cpu:.0f} a CPU s, "
                f"ours {frames / ours.cpu:.0f}, {ours.cpu / bare.cpu:.2f} times (target: {target})"
            )
            if self.peers:
                folder = self.delivery(write_video, codec, 1, "v2.1")
                print(f"  2,733 frames: ours {self.ours(folder, '--jobs', '1').cpu:.1f} CPU s")
                for name, arguments in VIDEO_PEERS.items():
                    peer = run(self.peer(name, arguments, folder))
                    print(f"  2,733 frames: {name} {peer.cpu:.1f} CPU s")

    def processes(self):
        for version in ("v2.1", "v3.0"):
            folder = self.delivery(write_video, "av1", 3, version)
            one, two = (self.ours(folder, "--jobs", jobs) for jobs in "12")
            print(
                f"{version}: one process {one.wall:.1f} s, two {two.wall:.1f} s, "
                f"{one.wall / two.wall:.2f} times as fast (target: 1.7). "
                f"The two had {two.cpu / two.wall:.2f} cores; under 1.8 means a busy machine."
            )

    def scale(self):
        series = {
            "rows, v2.1, 5 h to 50 h": [(write_rows, hours, "v2.1") for hours in (5, 50)],
            "rows, v3.0, 5 h to 50 h": [(write_rows, hours, "v3.0") for hours in (5, 50)],
            "H.264 in one file, 2,733 to 27,330 frames": [
                (write_video, "h264", n, "v3.0") for n in (1, 10)
            ],
        }
        for label, sizes in series.items():
            runs = (self.ours(self.delivery(*size), "--jobs", "1") for size in sizes)
            for small, large in pairwise(runs):
                print(
                    f"{label}: {small.cpu:.1f} to {large.cpu:.1f} CPU s, "
                    f"{large.cpu / small.cpu:.1f} times (target: 11); "
                    f"{large.megabytes:.0f} MB a process (target: 500)"
                )


def main():
    if sys.argv[1:2] == ["--write"]:
        globals()[sys.argv[2]](Path(sys.argv[3]), *sys.argv[4:])
        return
    parts = ["rows", "video", "processes", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--peers", type=Path, help="a virtual environment that holds the peers")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "tengate-bench"))
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part: {unknown.pop()}")
    if options.parts != ["rows"] and "TENGATE_RECORDINGS" not in os.environ:
        parser.error("TENGATE_RECORDINGS must name the folder of public recordings")
    # An installed package, like each peer, has its bytecode ready.
    for package in ("inspection", "tengate"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    sys.stdout.reconfigure(line_buffering=True)
    for part in options.parts or parts:
        getattr(Bench(options), part)()


if __name__ == "__main__":
    main()
