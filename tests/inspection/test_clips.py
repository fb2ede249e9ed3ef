import shutil
from fractions import Fraction

import av
import pytest

from inspection import inspect
from inspection.readers import Listing, unlisted
from inspection.readers.episode_sheet import apply_sheet
from inspection.synthetic import write_video
from tests.inspection.audits import outcomes, reason
from tests.inspection.deliveries import take


def with_a_hole(source, target):
    with av.open(source) as clip, av.open(target, "w") as copy:
        stream = copy.add_stream_from_template(clip.streams.video[0])
        for at, packet in enumerate(p for p in clip.demux() if p.size):
            packet.pts = packet.dts = packet.pts + int(Fraction(at >= 60) / packet.time_base)
            packet.stream = stream
            copy.mux(packet)


def test_a_folder_of_clips_gets_the_checks_that_apply(tmp_path):
    clips = [take(seed).pictures["front"] for seed in range(4)]
    clips[1][20:95] = clips[1][20]
    clips[2][:] = clips[2][0]
    folder = tmp_path / "lot"
    for name, clip in zip(["1.mp4", "2.mkv", "3.MOV"], clips, strict=False):
        write_video(folder / name, clip, 30)
    write_video(tmp_path / "sound.mp4", clips[3], 30)
    with_a_hole(tmp_path / "sound.mp4", folder / "4.mkv")
    shutil.copy(folder / "1.mp4", folder / "5.mp4")
    (folder / "6.mp4").write_bytes(b"")
    (folder / "._1.mp4").write_bytes(b"litter")
    (folder / "Metadata.csv").write_text(
        "File name;Operator ID;Licence\n1.mp4;op-1;CC-BY\n2;op-2;\n9.mp4;op-2;\n"
    )

    report = inspect(folder, jobs=1)

    assert [(episode.id, episode.operator, episode.cause) for episode in report.episodes] == [
        ("1.mp4", "op-1", None),
        ("2.mkv", "op-2", "camera"),
        ("3.MOV", "", "idle"),
        ("4.mkv", "", "timestamps"),
        ("5.mp4", "", None),
        ("6.mp4", "", "structure"),
        ("9.mp4", "op-2", "structure"),
    ]
    assert reason(report, "structure", 6) == "Metadata.csv lists 9.mp4, which is missing."
    assert (report.format, report.usable_hours) == ("video", pytest.approx(8 / 3600))
    assert report.episodes[4].duplicate_of == "1.mp4"
    for check in ("desync", "gripper", "camera_sync"):
        assert set(outcomes(report, check)) == {"not_checked"}


@pytest.mark.parametrize(
    ("sheet", "sites", "notes"),
    [
        ("episode,site\nepisode_000001,North\n", ["", "North"], []),
        (
            "episode,site\n7,North\n",
            ["", ""],
            ["Row 2 of episodes.csv matches no single episode: 7."],
        ),
        ("colour,size\nred,4\n", ["", ""], ["episodes.csv was not used"]),
    ],
)
def test_a_sheet_adds_provenance_to_any_format_or_says_why_not(tmp_path, sheet, sites, notes):
    (tmp_path / "episodes.csv").write_text(sheet)
    listing = Listing([unlisted(name, "lerobot-v2.1", "") for name in "01"])

    assert [entry.site for entry in apply_sheet(tmp_path, ["episodes.csv"], listing)] == sites
    assert [note[: len(start)] for note, start in zip(listing.notes, notes, strict=True)] == notes
