"""Runs the tests of the dashboard's scripts, which are the *.test.js files in unit_tests/dashboard."""

import shutil
import subprocess

import pytest

from integration_tests.services import ROOT, unavailable

FILES = sorted(ROOT.glob("unit_tests/dashboard/*.test.js"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_under_node(path):
    if not (node := shutil.which("node")):
        unavailable("node is not installed")
    result = subprocess.run([node, "--test", path], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
