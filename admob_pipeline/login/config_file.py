"""Writes the JSON config."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.paths import expand_home


def write_config(path: Path, config: Mapping[str, Any]) -> None:
    """Replace the file in one step. The new one is readable only by its owner from the moment it exists."""
    target = expand_home(path).resolve()  # A link keeps pointing at the config.
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
            descriptor, draft = tempfile.mkstemp(dir=folder)
            with os.fdopen(descriptor, "w", encoding="utf-8", errors="backslashreplace") as file:
                file.write(json.dumps(config, indent=2, ensure_ascii=False) + "\n")
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(target)
    except OSError as error:
        raise AdmobError(f"Can't write the config file {path}: {error.strerror}.") from None
