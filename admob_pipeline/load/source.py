"""Runs an Airbyte source as a child process."""

import json
import os
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from admob_pipeline.common.child import child, scratch_folder
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.load import protocol
from source_admob.config import hide_credentials, mask

LAST_WORDS_CHARACTERS = 1000
READ_AHEAD_BYTES = 64 << 20
HAS_MEMORY_FILES = hasattr(os, "memfd_create")

Messages = Generator[protocol.Message, None, None]


@dataclass(frozen=True, repr=False)
class Source:
    """It gets its config on standard input, in a file that has no name and so can't be left behind."""

    title: str
    command: Sequence[str]
    config: dict[str, Any]
    config_path: Path | None = None
    """For a source that opens its config twice, which macOS doesn't allow of standard input."""

    def discover(self) -> list[protocol.Stream]:
        for message in list(self._run("discover", {})):
            if message.trace and message.trace.error:
                raise AdmobError(str(message.trace.error))
            if message.catalog:
                return message.catalog.streams
        raise AdmobError("The source listed no streams. Is the command an Airbyte source?")

    def read(self, streams: Sequence[protocol.Stream], states: Mapping[str, str] | None = None) -> Messages:
        """A full refresh, unless given states. Raises at the end if the source died without saying why."""
        catalog = protocol.configured_catalog(streams, incremental=states is not None)
        return self._run("read", {"catalog": catalog, "state": protocol.saved_states(states or {})})

    def _run(self, action: str, files: dict[str, bytes]) -> Messages:
        """Each of `files` is written to a scratch folder, and passed as the option of its name."""
        hide_credentials(self.config)
        config_path = "/dev/stdin" if HAS_MEMORY_FILES or not self.config_path else str(self.config_path)
        command = [*self.command, action, "--config", config_path]
        has_said_why = False
        with scratch_folder() as folder, _nameless_file() as config, _nameless_file() as stderr:
            config.write(json.dumps(self.config).encode())
            config.seek(0)
            for option, content in files.items():
                path = folder / f"{option}.json"
                path.write_bytes(content)
                command += [f"--{option}", str(path)]
            with child(command, folder, os.environ, stdin=config, stderr=stderr, bufsize=1 << 16) as process:
                for line in _read_ahead(process.stdout or ()):
                    message = protocol.decode(line)
                    if message.trace and message.trace.error:
                        has_said_why = True
                    yield message
                code = process.wait()
            if code < 0 or (code and not has_said_why):
                raise _died(code, stderr)


def admob_source(config: dict[str, Any]) -> Source:
    # -P keeps modules in the user's folder from shadowing ours.
    return Source("AdMob", (sys.executable, "-P", "-m", "source_admob"), config)


def _died(code: int, stderr: IO[bytes]) -> AdmobError:
    stderr.seek(0)
    last_words = mask(stderr.read().decode(errors="replace"))[-LAST_WORDS_CHARACTERS:]
    ending = f"signal {-code}" if code < 0 else f"exit code {code}"
    return AdmobError(f"The source ended with {ending}. {last_words}".strip())


def _read_ahead(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Takes a run of records at once, so that the source can fetch its next day while they are decoded."""
    held: deque[bytes] = deque()
    held_bytes = 0
    for line in lines:
        held.append(line)
        held_bytes += len(line)
        if held_bytes > READ_AHEAD_BYTES or not line.startswith(b'{"type":"RECORD"'):
            while held:
                yield held.popleft()
            held_bytes = 0
    yield from held


def _nameless_file() -> IO[bytes]:
    return os.fdopen(os.memfd_create("admob"), "w+b") if HAS_MEMORY_FILES else tempfile.TemporaryFile()
