"""The shell completions, which follow the real command line."""

import re
import subprocess
from pathlib import Path

import pytest

from bench.support.program import PROGRAM, watchword

SCRIPT = Path(__file__).parents[2] / "packaging/completions/watchword.bash"


def offered_by_bash(*words):
    """What Tab offers for the last word."""
    press_tab = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _watchword "$1"; echo "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-c", press_tab, SCRIPT, PROGRAM, *words], text=True).split()


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["tr"], ["transcribe"]),
        (["models", ""], ["list", "pull"]),
        (["models", "--models", "list", "p"], ["pull"]),
        (["user", "add", "ann", "--ro"], ["--role"]),
        (["user", "add", "ann", "--role", ""], ["admin", "viewer"]),
        (["transcribe", "--words", "--format", "t"], ["text", "tsv"]),
        (["analyze", "--format", "="], ["jsonl", "mot"]),
        (["analyze", "--format", "=", "m"], ["mot"]),
        (["analyze", "--format=m"], ["--format=mot"]),
        (["serve", "--config", ""], []),
        (["transcribe", "my talk"], []),
        (["nonsense", "--nothing", "--no"], []),
    ],
)
def test_tab_offers_what_may_follow(words, offers):
    assert offered_by_bash(*words) == offers


def test_every_command_and_option_in_the_help_is_offered():
    commands = re.findall(r"^  ([a-z-]+)  ", watchword("--help").stdout.partition("SUBCOMMANDS:")[2], re.MULTILINE)
    assert "serve" in commands
    assert offered_by_bash("") == commands
    for command in commands:
        options = re.findall(r"--[a-z-]+", watchword(command, "--help").stdout)
        assert set(offered_by_bash(command, "-")) == set(options)
