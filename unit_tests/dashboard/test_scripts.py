"""Runs the tests of the page's scripts, which are the *.test.js files in this folder."""

import shutil
import subprocess
from pathlib import Path

import pytest

from integration_tests.services import unavailable

FILES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_under_node(path):
    if not (node := shutil.which("node")):
        unavailable("node is not installed")
    result = subprocess.run([node, "--test", path], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
