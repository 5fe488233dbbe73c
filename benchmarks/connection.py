"""A source and a destination that keeps the last record for each id. Every sync is checked against the sandbox."""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import IO, Any

import msgspec

from admob_sandbox import Sandbox
from benchmarks.harness import Measurement, measure
from benchmarks.prepared import PreparedSandbox, days_from
from benchmarks.release import ROOT, release_environment

BIN = Path(sys.executable).parent
LAST_RELEASE = "0.3.0"
DETAIL = "mediation_reports"
REPORT_TYPES = {DETAIL: "mediation", "network_reports": "network", "daily_totals": "mediation"}
Command = Sequence[str | Path]


class _Row(msgspec.Struct, gc=False):
    id: str = ""
    publisher_id: str = ""
    date: str = ""
    estimated_earnings_micros: int | None = None


class _Record(_Row, gc=False):
    """Singer's record is the row itself. Airbyte's holds it."""

    stream: str | None = None
    data: _Row | None = None


class _Message(msgspec.Struct, gc=False):
    type: str
    stream: str | None = None
    record: _Record | None = None
    state: dict[str, Any] | None = None
    trace: dict[str, Any] | None = None


@dataclass
class Connection:
    sandbox: Sandbox
    config: dict[str, Any]
    streams: Sequence[str] = (DETAIL,)
    is_old: bool = False  # Run the last release.
    pause: float = 0  # The seconds for which the destination rests after each megabyte.
    states: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, dict[str, _Row]] = field(default_factory=dict)
    sent_bytes: Counter[str] = field(default_factory=Counter)  # In the last sync, by the type of message.
    has_receipts: bool = True

    def __post_init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()

    def arguments(self) -> Command:
        stream = {"json_schema": {}, "supported_sync_modes": ["incremental"]}
        modes = {"sync_mode": "incremental", "destination_sync_mode": "append"}
        names = [*self.streams, "report_days"] if self.has_receipts else self.streams
        catalog = {"streams": [{"stream": {"name": name, **stream}, **modes} for name in names]}
        return ["read", *self.files(config=self.config, catalog=catalog, state=list(self.states.values()))]

    def files(self, **contents: Any) -> list[str]:
        arguments = []
        for name, content in contents.items():
            path = Path(self._folder.name, f"{name}.json")
            path.write_text(json.dumps(content))
            arguments += [f"--{name}", str(path)]
        return arguments

    def sync(self, command: Command | None = None, stop_after: float | None = None) -> Measurement:
        """Its `records` are the report rows sent."""
        self.sandbox.requests.clear()
        self.sent_bytes.clear()
        environment = release_environment(LAST_RELEASE) if self.is_old else None
        command = command or [BIN / "source-admob", *self.arguments()]
        if isinstance(self.sandbox, PreparedSandbox):
            command = [sys.executable, "-P", ROOT / "benchmarks/at_moment.py", self.sandbox.now.isoformat(), *command]
        result = measure(command, self._load, stop_after=stop_after, env=environment, stderr=subprocess.DEVNULL)
        if not result.was_stopped:
            for stream in REPORT_TYPES.keys() & self.streams:
                self._check(stream)
        return result

    def _load(self, stdout: IO[bytes]) -> int:
        rows, decode = 0, msgspec.json.Decoder(_Message).decode
        while lines := stdout.readlines(1 << 20):
            if not lines[-1].endswith(b"\n"):  # The source was stopped.
                lines.pop()
            for line in lines:
                message = decode(line)
                self.sent_bytes[message.type] += len(line)
                if (record := message.record) and (stream := record.stream or message.stream) in REPORT_TYPES:
                    row = record.data or record
                    self.tables.setdefault(stream, {})[row.id] = row
                    rows += 1
                elif message.state:
                    self.states[message.state["stream"]["stream_descriptor"]["name"]] = message.state
                elif message.trace and "error" in message.trace:
                    print(message.trace["error"]["message"], file=sys.stderr)
            time.sleep(self.pause)
        return rows

    def _check(self, stream: str) -> None:
        loaded: Counter[tuple[str, str]] = Counter()
        for row in self.tables.get(stream, {}).values():
            loaded[row.publisher_id, row.date] += row.estimated_earnings_micros or 0
        for publisher_id in self.sandbox.refresh_tokens:
            expected = self._earnings(REPORT_TYPES[stream], publisher_id)
            if wrong := [str(day) for day, micros in expected.items() if loaded[publisher_id, str(day)] != micros]:
                raise SystemExit(f"{stream} of {publisher_id} is wrong on {', '.join(wrong)}.")

    def _earnings(self, report: str, publisher_id: str) -> dict[date, int]:
        first = date.fromisoformat(self.config["start_date"])
        last = date.fromisoformat(self.config["end_date"]) if "end_date" in self.config else self.sandbox.today()
        if isinstance(self.sandbox, PreparedSandbox):
            return {day: self.sandbox.earnings(publisher_id, day, report) for day in days_from(first, last)}
        totals = self.sandbox.totals(report, publisher_id=publisher_id, start=first, end=last)
        return {day: micros for (day,), micros in totals.items()}
