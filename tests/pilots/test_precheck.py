"""`tengate inspect --spec`, held to the server's verdicts."""

import json
import shutil
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest
from click.testing import CliRunner

from inspection.synthetic import JOINTS, write_lerobot
from pilots.rules import acceptance
from pilots.rules.plan import CHECKS
from pilots.services import lots
from procurement.rules.spec import Spec
from procurement.selectors import defaults
from tengate.cli import main
from tests.inspection import deliveries
from tests.inspection.test_joint_limits import urdf
from tests.pilots import build
from tests.procurement.vendors import portal

LIMITS = {
    "camera_count": {"comparison": "at_least", "value": 1},
    "usable_yield": {"comparison": "at_least", "value": 75, "unit": "%"},
    "distinct_sites": {"comparison": "at_least", "value": 2},
    "label_accuracy": {"comparison": "at_least", "value": 97, "unit": "%"},
}


def run(*arguments):
    return CliRunner().invoke(main, ["inspect", "--jobs", "1", *map(str, arguments)])


def checked(*arguments):
    result = run(*arguments, "--json")
    assert result.stdout, (result.stderr, result.exception)
    return result.exit_code, json.loads(result.stdout)


def outcomes(report):
    return {each["key"]: each["outcome"] for each in report["requirements"]}


def spec_file(folder, **changes):
    limits = [{"key": key, "label": key, **it} for key, it in (LIMITS | changes).items() if it]
    spec = Spec.parse(
        {"title": "Totes\x1bc", "sections": [{"heading": "All", "requirements": limits}]}
    )
    (folder / "spec.yaml").write_text(spec.to_yaml())
    return folder / "spec.yaml"


def acceptance_file(vendor, delivery, folder):
    reply = vendor.get(f"{vendor.root}deliveries/{delivery.kind}/{delivery.number}/acceptance/")
    (folder / "acceptance.json").write_bytes(b"".join(reply))
    return folder / "acceptance.json"


def assert_same_as_the_server(cast, delivery, folder, report):
    build.upload(cast, delivery, deliveries.zipped(folder))
    build.settled(delivery)
    assert [(e["id"], e["status"], e["usable"]) for e in report["episodes"]] == [
        (e.name, e.status, e.status == "usable") for e in delivery.episodes.all()
    ]
    for mine, theirs in zip(report["episodes"], delivery.episodes.all(), strict=True):
        assert mine["usable_hours"] * 3600 == pytest.approx(float(theirs.usable_seconds))
        if theirs.counts:
            assert mine["checks"] == theirs.reading.findings
        if theirs.cause:
            assert mine["charged_to"] == theirs.cause
    durations = delivery.inputs.durations
    assert report["yield"] == pytest.approx(float(durations.usable_s / durations.total_s))
    words = {"cannot_tell": "unproven"}
    assert {key: it for key, it in outcomes(report).items() if it != "not_measured"} == {
        each.measured.requirement.key: words.get(each.outcome, each.outcome)
        for each in delivery.requirement_results
    }
    assert report["verdict"] == delivery.verdict


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Five episodes at two sites, of which the third is frozen."""
    place = tmp_path_factory.mktemp("precheck") / "lot"
    return deliveries.delivery(place, faults={2: "frozen"}, labels=lambda n: {"site": f"s{n % 2}"})


def test_a_pilot_gets_the_verdicts_that_the_vendor_saw(cast, tmp_path):
    takes = [deliveries.take(seed) for seed in (0, 1, 2, 3, 4, 5, 0)]
    deliveries.FAULTS["frozen"](takes[1])
    deliveries.FAULTS["gap"](takes[2])
    takes[3].state[40, 0] = 1.9
    for take in takes:
        take.labels = {"site": "Leeds", "consent": "no"}
    folder = write_lerobot(tmp_path / "pilot", takes)
    pilot = build.planned(
        cast,
        build.offer(cast),
        urdf=urdf(**dict.fromkeys(JOINTS, (-1.5, 1.5))),
        enforced=[name for name in CHECKS if name != "timestamps"],
        pipeline_gates=True,
    )
    file = acceptance_file(portal(cast, pilot.offer), pilot, tmp_path)

    code, report = checked(folder, "--spec", file)

    assert code == 1
    statuses = [(each["status"], each["charged_to"]) for each in report["episodes"]]
    assert statuses == [
        ("usable", None),
        ("rejected", "camera"),
        ("usable", None),
        ("rejected", "joint_limits"),
        ("usable", None),
        ("usable", None),
        ("repeat", "copies"),
    ]
    assert report["episodes"][2]["checks"]["timestamps"]["outcome"] == "fail"
    assert_same_as_the_server(cast, pilot, folder, report)
    failing = [c.text for g in pilot.pipeline_gates for c in g.conditions if c.holds is False]
    assert "Consent is on record" in failing
    assert [r.split("“")[1].split("”")[0] for r in report["reasons"] if "fails on" in r] == failing
    text = " ".join(run(folder, "--spec", file).stdout.split())
    assert "The ingest check fails on “Consent is on record”" in text
    assert "ingest gate" not in text
    assert "1 episode fails the check “Timestamps”, which this plan does not enforce." in text
    assert not {"review", "review_share", "seed"} & set(json.loads(file.read_text()))


def test_a_lot_is_held_to_the_pilots_baseline_and_its_episodes_do_not_count_again(cast, tmp_path):
    pilot = build.inspected(cast, build.planned(cast, build.offer(cast)), episodes=3, cameras=())
    build.contract(pilot.offer)
    lot = lots.open_lot(actor=cast.lead, offer=pilot.offer)
    slower = [deliveries.take(seed, cameras=(), servo_lag_ms=220) for seed in (7, 8, 9)]
    folder = write_lerobot(tmp_path / "lot", [*slower, deliveries.take(1, cameras=())])
    file = acceptance_file(portal(cast, lot.offer), lot, tmp_path)

    _, report = checked(folder, "--spec", file)
    code, one = checked(folder, "--spec", file, "--episode", "1")

    assert [each["charged_to"] for each in report["episodes"]] == [*["desync"] * 3, "copies"]
    assert (code, [(e["id"], e["charged_to"]) for e in one["episodes"]]) == (1, [("1", "desync")])
    assert_same_as_the_server(cast, lot, folder, report)


def test_a_real_recording_gets_the_verdict_that_the_vendor_saw(cast, recordings, tmp_path):
    folder = shutil.copytree(recordings / "droid", tmp_path / "droid")
    pilot = build.planned(cast, build.offer(cast))
    file = acceptance_file(portal(cast, pilot.offer), pilot, tmp_path)

    code, report = checked(folder, "--spec", file)

    assert (code, report["episodes"][0]["status"]) == (1, "rejected")
    assert_same_as_the_server(cast, pilot, folder, report)


def test_a_rejected_episode_within_the_yield_passes(folder, tmp_path):
    code, report = checked(folder, "--spec", spec_file(tmp_path))

    assert (code, report["verdict"], report["yield"], report["reasons"]) == (0, "pass", 0.8, [])
    assert outcomes(report) == dict.fromkeys(LIMITS, "met") | {"label_accuracy": "not_measured"}


@pytest.mark.parametrize(("level", "code"), [("required", 1), ("preferred", 0)])
def test_only_a_required_limit_fails_it(folder, tmp_path, level, code):
    two = LIMITS["camera_count"] | {"value": 2, "level": level}

    result = run(folder, "--spec", spec_file(tmp_path, camera_count=two), "--episode", "last")

    assert result.exit_code == code
    assert "Usable: 4.0 s of 4.0 s" in result.stdout
    assert "\nAgainst Totesc\n" in result.stdout
    assert "Missed: camera_count: 1; the buyer" in result.stdout
    assert "Not measured here: distinct_sites; label_accuracy." in result.stdout
    assert ("Fails.\n  camera_count: measured 1; needs at least 2." in result.stdout) == bool(code)


def test_without_the_video_there_is_no_verdict_yet(folder, tmp_path):
    sites = {"distinct_sites": None}
    code, report = checked(folder, "--spec", spec_file(tmp_path, **sites), "--no-video")

    assert (code, report["verdict"], outcomes(report)["usable_yield"]) == (
        0,
        "incomplete",
        "unproven",
    )
    assert {each["status"] for each in report["episodes"]} == {"unverified"}


def test_required_coverage_cannot_pass_by_naming_nothing(tmp_path):
    folder = deliveries.delivery(tmp_path / "lot", episodes=2, cameras=())

    code, report = checked(folder, "--spec", spec_file(tmp_path, camera_count=None))

    assert (code, report["verdict"]) == (1, "incomplete")
    assert outcomes(report)["distinct_sites"] == "unproven"


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16", "json"])
def test_a_spec_is_read_however_it_was_saved(tmp_path, saved):
    spec, file = defaults.starter("teleoperated"), tmp_path / "spec"
    if saved == "json":
        file.write_text(json.dumps(spec.to_json(), indent="\t"))
    else:
        file.write_text(spec.to_yaml(), encoding=saved, newline="\r\n")

    assert acceptance.load(file).requirements == tuple(spec.requirements)


ACCEPTANCE = {
    "format": "tengate-acceptance/1",
    "title": "lot 1",
    **{name: [] for name in ("requirements", "checks", "enforced", "must_run")},
}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read"),
        ("", "holds no YAML fields"),
        ("%PDF-1.7", "in place of a document"),
        ('{"fps": 30}', "neither a spec nor an acceptance file"),
        (json.dumps(ACCEPTANCE)[:-9], "damaged or cut short"),
        (json.dumps(ACCEPTANCE | {"format": "tengate-acceptance/2"}), "later version"),
        (json.dumps(ACCEPTANCE | {"checks": ["smell"]}), "no check named smell"),
        (json.dumps(ACCEPTANCE | {"must_run": ["camera"]}), "which “checks” does not"),
        (json.dumps(ACCEPTANCE | {"profile": {"fps": "fast"}}), "profile cannot be used"),
        (json.dumps(ACCEPTANCE | {"urdf": "<robot"}), "URDF"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_before_any_reading(tmp_path, content, words):
    if content is not None:
        (tmp_path / "file").write_text(content)

    result = run(tmp_path / "no recordings", "--spec", tmp_path / "file")

    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


def test_an_unknown_episode_is_named(folder):
    result = run(folder, "--episode", "9")

    assert (result.exit_code, "has no episode 9. Its episodes are 0, 1" in result.stderr) == (
        2,
        True,
    )


def test_the_portal_gives_a_program_that_runs_without_the_server(cast, folder, tmp_path):
    pilot = build.planned(cast, build.offer(cast))
    vendor = portal(cast, pilot.offer)
    page = vendor.get(f"{vendor.root}deliveries/command-line/").text
    assert "tengate inspect FOLDER --spec acceptance-pilot-1.json --episode last" in page
    assert f"{vendor.root} --to pilot-1" in page
    reply = vendor.get(f"{vendor.root}deliveries/command-line/wheel/")
    with zipfile.ZipFile(BytesIO(b"".join(reply))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert not [name for name in wheel.namelist() if "settings" in name]
    script = (
        "import atexit, sys; sys.modules['django'] = None; import tengate.sending.upload;"
        "atexit.register(lambda: print(tengate.__file__)); from tengate.cli import main; main()"
    )
    arguments = [folder, "--spec", acceptance_file(vendor, pilot, tmp_path), "--episode", "0"]
    command = [sys.executable, "-c", script, "inspect", *arguments]

    done = subprocess.run(command, cwd=tmp_path / "site", capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (1, "")
    assert "Missed: Cameras: 1; the buyer needs at least 2." in done.stdout
    assert done.stdout.endswith(f"{tmp_path}/site/tengate/__init__.py\n")
