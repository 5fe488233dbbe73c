"""A source and a destination that keeps the last record for each id. Every sync is checked against the sandbox."""

import json
import subprocess
import sys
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
from benchmarks.release import release_environment

BIN = Path(sys.executable).parent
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
    folder: Path
    config: dict[str, Any]
    streams: Sequence[str] = (DETAIL,)
    is_old: bool = False  # Run release 0.2.0.
    pause: float = 0  # The seconds for which the destination rests after each megabyte.
    states: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, dict[str, _Row]] = field(default_factory=dict)
    sent_bytes: Counter[str] = field(default_factory=Counter)  # In the last sync, by the type of message.
    has_receipts: bool = True

    @property
    def name(self) -> str:
        return "Release 0.2.0" if self.is_old else "Connector"

    def arguments(self) -> Command:
        stream = {"json_schema": {}, "supported_sync_modes": ["incremental"]}
        modes = {"sync_mode": "incremental", "destination_sync_mode": "append"}
        names = [*self.streams, "report_days"] if self.has_receipts else self.streams
        catalog = {"streams": [{"stream": {"name": name, **stream}, **modes} for name in names]}
        return ["read", *self.files(config=self.config, catalog=catalog, state=list(self.states.values()))]

    def files(self, **contents: Any) -> list[str]:
        for name, content in contents.items():
            (self.folder / f"{name}.json").write_text(json.dumps(content))
        return [word for name in contents for word in (f"--{name}", f"{self.folder / name}.json")]

    def sync(self, command: Command | None = None) -> Measurement:
        """Its `records` are the report rows sent."""
        self.sandbox.requests.clear()
        self.sent_bytes.clear()
        environment = release_environment("0.2.0") if self.is_old else None
        command = command or [BIN / "source-admob", *self.arguments()]
        result = measure(command, self._load, env=environment, stderr=subprocess.DEVNULL)
        for stream in REPORT_TYPES.keys() & self.streams:
            self._check(stream, date.fromisoformat(self.config["start_date"]))
        return result

    def _load(self, stdout: IO[bytes]) -> int:
        rows, decode = 0, msgspec.json.Decoder(_Message).decode
        while lines := stdout.readlines(1 << 20):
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

    def _check(self, stream: str, start: date) -> None:
        end = date.fromisoformat(self.config["end_date"]) if "end_date" in self.config else None
        loaded: Counter[tuple[str, str]] = Counter()
        for row in self.tables.get(stream, {}).values():
            loaded[row.publisher_id, row.date] += row.estimated_earnings_micros or 0
        for account in self.sandbox.accounts:
            totals = self.sandbox.totals(REPORT_TYPES[stream], publisher_id=account.publisher_id, start=start, end=end)
            if wrong := [
                str(day) for (day,), micros in totals.items() if loaded[account.publisher_id, str(day)] != micros
            ]:
                raise SystemExit(f"{self.name}: {stream} of {account.publisher_id} is wrong on {', '.join(wrong)}.")
