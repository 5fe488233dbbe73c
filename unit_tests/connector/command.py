"""Runs the `source-admob` command in this process, on a clock of its own, and reads its output."""

import io
import json
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from types import SimpleNamespace

import msgspec

from source_admob import SourceAdmob
from source_admob.run import main

NOW = datetime(2026, 6, 15, 11, 0, tzinfo=UTC)


@dataclass
class Result:
    code: int
    text: str

    @cached_property
    def messages(self):
        return [msgspec.json.decode(line) for line in self.text.split("\n")[:-1]]

    def of(self, kind):
        return [message[kind] for message in self.messages if kind in message]

    def rows(self, stream=None):
        """Tombstones too."""
        return [record["data"] for record in self.of("record") if stream in (None, record["stream"])]

    def receipts(self, stream):
        return {
            (row["publisher_id"], date.fromisoformat(row["date"])): row
            for row in self.rows("report_days")
            if row["stream"] == stream
        }

    @property
    def state(self):
        """Each stream's last state, as the next sync takes it."""
        return list({state["stream"]["stream_descriptor"]["name"]: state for state in self.of("state")}.values())

    def stream_state(self, stream):
        states = {state["stream"]["stream_descriptor"]["name"]: state["stream"]["stream_state"] for state in self.state}
        return states[stream]

    def cursors(self):
        """The last state's cursor for each account, in a sync of one stream."""
        (state,) = [state for state in self.state if "accounts" in state["stream"]["stream_state"]]
        return {key: value["date"] for key, value in state["stream"]["stream_state"]["accounts"].items()}

    @property
    def errors(self):
        return [trace["error"] for trace in self.of("trace") if "error" in trace]

    @property
    def error(self):
        return self.errors[0]["message"]

    @property
    def warnings(self):
        return [log["message"] for log in self.of("log") if log["level"] == "WARN"]

    @property
    def statuses(self):
        statuses = [trace["stream_status"] for trace in self.of("trace") if "stream_status" in trace]
        return {status["stream_descriptor"]["name"]: status["status"] for status in statuses}

    @property
    def summary(self):
        label, _, text = self.of("log")[-1]["message"].partition(": ")
        assert label == "Sync summary"
        return json.loads(text)


class KilledError(BaseException):
    pass


class Stdout(io.BytesIO):
    """Stops the connector dead after `kill_after` messages. Log lines don't count, since their number varies."""

    def __init__(self, kill_after=None):
        super().__init__()
        self.messages_left = kill_after

    def write(self, data):
        if self.messages_left is None:
            return super().write(data)
        for line in data.splitlines(keepends=True):
            if not line.startswith(b'{"type":"LOG"'):
                if not self.messages_left:
                    raise KilledError
                self.messages_left -= 1
            super().write(line)
        return len(data)


class Command:
    """Once it keeps the time, it runs at `now`, and its waits are listed in `waits` and not slept."""

    def __init__(self, folder):
        self.folder = folder
        self.now = NOW
        self.waits = []
        self.row_cap = None
        self.workers = None
        self.columns = None  # Those that the catalog selects. Like Airbyte, `read` strips the others.
        self.catalog_entry = {}
        self.edit_manifest = lambda manifest: None

    def arguments(self, verb, config, streams=(), state=None, sync_mode="incremental"):
        files = {"config": config}
        if verb == "read":
            schema = {"properties": dict.fromkeys(self.columns, True)} if self.columns else {}
            stream = {"json_schema": schema, "supported_sync_modes": ["full_refresh", "incremental"]}
            modes = {"sync_mode": sync_mode, "destination_sync_mode": "append", **self.catalog_entry}
            files["catalog"] = {"streams": [{"stream": {"name": name, **stream}, **modes} for name in streams]}
        if state is not None:
            files["state"] = state
        arguments = [verb]
        for name, content in files.items():
            path = self.folder / f"{name}.json"
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
            arguments += [f"--{name}", str(path)]
        return arguments

    def run(self, arguments, kill_after=None):
        source, stdout = SourceAdmob(), Stdout(kill_after)
        if self.row_cap:
            source.manifest["definitions"]["report_stream"]["retriever"]["row_cap"] = self.row_cap
        if self.workers:
            source.manifest["concurrency_level"]["default_concurrency"] = self.workers
        self.edit_manifest(source.manifest)
        try:
            code = main(arguments, stdout, source)
        except KilledError:
            code = -9
        result = Result(code, stdout.getvalue().decode())
        if code == 1:  # pytest shows this if the test fails.
            print(*(line for line in result.text.splitlines() if '"ERROR"' in line), sep="\n")
        return result

    def read(self, config, *streams, state=None, sync_mode="incremental", kill_after=None):
        result = self.run(self.arguments("read", config, streams, state, sync_mode), kill_after)
        for record in result.of("record") if self.columns else ():
            record["data"] = {name: record["data"].get(name) for name in self.columns}
        return result

    def check(self, config):
        return self.run(self.arguments("check", config))

    def discover(self, config):
        return self.run(self.arguments("discover", config))

    def keep_the_time(self, monkeypatch):
        command = self

        class Clock(datetime):
            @classmethod
            def now(cls, tz):
                return command.now.astimezone(tz)

        monkeypatch.setattr("source_admob.sync.datetime", Clock)
        for module in ("source_admob.client.attempts", "airbyte_cdk.sources.streams.http.rate_limiting"):
            monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=self.waits.append))
        return self
