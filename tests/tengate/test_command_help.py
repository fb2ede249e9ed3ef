"""What `tengate --help` and the commands' errors print."""

import click
import h5py
import pytest
from click.testing import CliRunner

from tengate.cli import main

NAMES = main.list_commands(click.Context(main))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), terminal_width=78)


def test_the_list_of_commands_cuts_no_summary_short():
    lines = run("--help").stdout.partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in lines] == NAMES
    assert [line for line in lines if line.endswith("...")] == []


@pytest.mark.parametrize("name", NAMES)
def test_help_has_no_backticks(name):
    result = run(name, "--help")
    assert (result.exit_code, "`" in result.stdout) == (0, False)


def test_an_error_quotes_the_settings_that_it_names(tmp_path):
    with h5py.File(file := tmp_path / "episode.hdf5", "w") as recording:
        recording["unknown"] = [1]
    result = run("inspect", "--jobs", 1, file)
    assert ("“state”" in result.output, "`" in result.output) == (True, False)
