"""Paths as users type them."""

from pathlib import Path

from admob_pipeline.common.errors import AdmobError


def expand_home(path: Path) -> Path:
    """The path with a leading `~` or `~user` replaced by that home folder."""
    try:
        return path.expanduser()
    except RuntimeError:
        raise AdmobError(f"There is no home folder for {path.parts[0]} in {path}. Write ~/ for your own.") from None
