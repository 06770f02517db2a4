"""The check that holds the includes to src/layers.txt."""

import shutil
import subprocess

import pytest

from bench.support.processes import ROOT


@pytest.fixture
def source(tmp_path):
    return shutil.copytree(ROOT / "src", tmp_path / "src")


def check(folder):
    return subprocess.run([ROOT / "scripts/check_layers.sh", folder], capture_output=True, text=True)


def test_the_source_keeps_to_its_layers(source):
    assert (check(source).returncode, check(source).stdout) == (0, "")


@pytest.mark.parametrize("header", ['"camera/fleet.hpp"', "<camera/fleet.hpp>", '"../camera/fleet.hpp"'])
def test_an_include_of_a_higher_module_fails(source, header):
    (source / "store/planted.hpp").write_text(f"#include {header}\n")
    result = check(source)
    assert result.returncode == 1
    assert result.stdout.startswith("src/store/planted.hpp:1: ")


def test_declaring_a_higher_module_fails_too(source):
    (source / "store/planted.hpp").write_text('#include "camera/fleet.hpp"\n')
    layers = source / "layers.txt"
    layers.write_text(layers.read_text().replace("\nstore:", "\nstore: camera"))
    assert "store uses camera, which is not above it" in check(source).stdout


def test_a_declared_module_that_is_not_included_fails(source):
    layers = source / "layers.txt"
    layers.write_text(layers.read_text().replace("\nmedia:", "\nmedia: sched"))
    assert "media includes nothing of sched" in check(source).stdout
