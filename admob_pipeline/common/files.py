"""Paths as users type them, and files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from admob_pipeline.common.errors import AdmobError


def expand_home(path: Path) -> Path:
    """The path with a leading `~` or `~user` replaced by that home folder."""
    try:
        return path.expanduser()
    except RuntimeError:
        raise AdmobError(f"There is no home folder for {path.parts[0]} in {path}. Write ~/ for your own.") from None


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """A file to write, which takes the place of `path` in one step if the block succeeds.

    It keeps the old file's permissions. If `private`, only its owner can ever read it.
    """
    target = expand_home(path).resolve()  # A link keeps pointing at the file.
    try:
        target.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".admob-") as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600 if private else 0o666)
            yield draft
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            if target.exists() and not private:
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise AdmobError(f"Can't write {path}: {error.strerror or error}.") from None
