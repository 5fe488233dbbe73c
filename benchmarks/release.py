"""Earlier releases, from the repository's history, to measure beside today's code in the same environment."""

import os
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent
COMMITS = {"0.1.0": "9f7f850", "0.2.0": "c571ba6"}


@cache
def release_environment(version: str = "0.1.0") -> dict[str, str]:
    """The variables with which this project's commands run that release's code."""
    folder = ROOT / "build" / version
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", COMMITS[version]], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return os.environ | {"PYTHONPATH": str(folder)}
