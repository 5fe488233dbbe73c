"""Earlier releases, from the repository's history, to measure beside today's code in the same environment."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent
COMMITS = {"0.1.0": "9f7f850", "0.2.0": "c571ba6", "0.3.0": "4517dc8"}


@cache
def release_environment(version: str) -> dict[str, str]:
    """The variables with which this project's commands run that release's code."""
    folder = ROOT / "build" / version
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", COMMITS[version]], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return os.environ | {"PYTHONPATH": str(folder)}


@cache
def released_admob(version: str) -> tuple[list[str], dict[str, str]]:
    """That release's `admob` command, and the variables to run it with."""
    environment = release_environment(version)
    if version != "0.1.0":
        return [sys.executable, "-P", "-m", "admob_pipeline"], environment
    # It needs dlt, so it gets an environment of its own, from its own lock.
    source, uv = ROOT / "build" / version, ROOT / ".envs" / "uv" / "bin" / "uv"
    folder = ROOT / "build" / f"{version}-pipeline"
    if not (folder / "bin" / "admob").exists():
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder], check=True)
        install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--no-deps", "--python", folder]
        subprocess.run([*install, "--requirement", source / "requirements" / "pipeline.txt", source], check=True)
    return [str(folder / "bin" / "admob")], environment | {"PYTHONPATH": ""}
