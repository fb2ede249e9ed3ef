import json

import pytest
from click.testing import CliRunner

from tengate.commands.pilot import command

EPISODES = "episode_id;duration_s;usable\n"


def test_the_sample_sheets_give_their_known_results(recordings):
    folder = recordings.parent / "sheets"
    flags = [f"--{name}={folder / name}.csv" for name in ("episodes", "labels", "trials")]
    result = CliRunner().invoke(command, [*flags, "--json"])
    data = json.loads(result.stdout, parse_float=lambda text: round(float(text), 3))
    assert (result.exit_code, data["verdict"], data["yield"]["value"]) == (1, "fail", 0.84)
    for key, figures in (
        ("label_accuracy", [0.973, 0.933, 0.99]),
        ("policy_delta", [0.2, 0.02, 0.364]),
    ):
        assert [data[key][part] for part in ("value", "low", "high")] == figures


@pytest.mark.parametrize(
    ("flag", "text", "code", "words"),
    [
        ("episodes", EPISODES, 1, "No hours are recorded."),
        ("episodes", EPISODES + "a;10;no", 1, "Pilot: fail."),
        ("episodes", EPISODES + "a;1;yes\na;1;yes", 2, "Row 3, episode_id: “a” is already"),
        ("episodes", EPISODES + "a;-1;yes", 2, "Row 2, duration_s: “-1” is below 0."),
        ("episodes", EPISODES + "a;1,234;yes", 2, "--answer decimal=comma"),
        ("labels", "id,vendor_label,audit_label\n1,Ｌift.,lift\n2,-1,1", 1, "50.00%"),
        ("trials", "policy,success\ncandidate,1", 1, "Policy success delta is not measured."),
        ("trials", "policy,success,pair\ncandidate,1,a\nbaseline,0,b", 2, "Row 2, pair:"),
        ("trials", "policy,success,pair\ncandidate,1,a\nbaseline,0,a", 1, "mid-p 0.5000"),
    ],
)
def test_thin_or_bad_evidence_never_passes(tmp_path, flag, text, code, words):
    (tmp_path / "sheet").write_text(text)
    result = CliRunner().invoke(command, [f"--{flag}", str(tmp_path / "sheet")])
    assert result.exit_code == code
    assert words in result.output
