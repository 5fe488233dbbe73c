"""Runs the `source-admob` command, in this process or as a real one, and reads its output as a destination would."""

import io
import json
import subprocess
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property

from integration_tests.services import command
from source_admob.run import main
from source_admob.source import SourceAdmob

REPORTS = ["network_reports", "network_ad_type_reports", "mediation_reports", "daily_totals", "campaign_reports"]
LISTS = ["accounts", "apps", "ad_units", "ad_sources", "adapters", "mediation_groups", "ad_unit_mappings"]
NOW = datetime(2026, 6, 15, 11, 0, tzinfo=UTC)
TODAY = NOW.date()  # In the sandbox's default zone too.


def ago(days):
    return TODAY - timedelta(days=days)


@dataclass
class Result:
    code: int
    text: str

    @cached_property
    def messages(self):
        return [json.loads(line) for line in self.text.split("\n")[:-1]]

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
    """Stops the connector dead once it has written `kill_after` lines."""

    def __init__(self, kill_after=None):
        super().__init__()
        self.lines_left = kill_after

    def write(self, data):
        if self.lines_left is not None:
            lines = data.splitlines(keepends=True)
            if len(lines) > self.lines_left:
                super().write(b"".join(lines[: self.lines_left]))
                self.lines_left = 0
                if threading.current_thread() is not threading.main_thread():
                    return len(data)  # A worker's log line. The next record or state ends the sync.
                raise KilledError
            self.lines_left -= len(lines)
        return super().write(data)


class Connector:
    """In this process it runs at `now`, and its waits are listed in `waits` and not slept."""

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
        return Result(code, stdout.getvalue().decode())

    def read(self, config, *streams, state=None, sync_mode="incremental", kill_after=None):
        result = self.run(self.arguments("read", config, streams, state, sync_mode), kill_after)
        for record in result.of("record") if self.columns else ():
            record["data"] = {name: record["data"].get(name) for name in self.columns}
        return result

    def check(self, config):
        return self.run(self.arguments("check", config))

    def discover(self, config):
        return self.run(self.arguments("discover", config))

    def start(self, arguments, **options):
        """The real process."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([command("source-admob"), *arguments], cwd=self.folder, **pipes | options)

    def process(self, arguments, **options):
        with self.start(arguments, **options) as process:
            text = process.communicate()[0].decode()
        return Result(process.returncode, text)


def revenue(rows, by=("date",), column="estimated_earnings_micros"):
    """Micros in the shape of `Sandbox.totals`."""
    totals = Counter()
    for row in rows:
        totals[tuple(date.fromisoformat(row[key]) if key == "date" else row[key] for key in by)] += row.get(column) or 0
    return dict(totals)


class Table:
    """A destination's table for one stream, which keeps the last record for each id, and the state that it committed.

    With `deletes`, it obeys _ab_cdc_deleted_at as Airbyte's do. Without, it keeps tombstones as PyAirbyte does.
    """

    def __init__(self, stream, deletes=True):
        self.stream, self.deletes = stream, deletes
        self.by_id, self.state = {}, []

    def load(self, result):
        for row in result.rows(self.stream):
            self.by_id[row["id"]] = row
            if self.deletes and row.get("_ab_cdc_deleted_at"):
                del self.by_id[row["id"]]
        mine = [state for state in result.state if state["stream"]["stream_descriptor"]["name"] == self.stream]
        self.state = mine or self.state
        return result

    def sync(self, connector, config, **options):
        connector.now += timedelta(seconds=1)
        return self.load(connector.read(config, self.stream, "report_days", state=self.state, **options))

    def flag(self, name):
        self.state[0]["stream"]["stream_state"][name] = True

    @property
    def rows(self):
        return list(self.by_id.values())

    def revenue(self, by=("date",), **options):
        """A plain sum, without the days that have only tombstones."""
        alive = revenue([row for row in self.rows if not row.get("_ab_cdc_deleted_at")], by, **options)
        return {key: micros for key, micros in revenue(self.rows, by, **options).items() if micros or key in alive}


def assert_each_row_once(rows):
    """No id repeats, and each day's last row, and no other, counts that day's rows."""
    assert len({row["id"] for row in rows}) == len(rows)
    days = defaultdict(list)
    for row in rows:
        days[row["publisher_id"], row["date"]].append(row["day_row_count"])
    for counts in days.values():
        assert counts == [None] * (len(counts) - 1) + [len(counts)]


def reports(sandbox):
    return [request for request in sandbox.requests if request.start]


def is_report(request):
    return request.start is not None


def is_totals(request):
    return is_report(request) and request.body["reportSpec"]["dimensions"] == ["DATE"]


def is_detail(request):
    return is_report(request) and not is_totals(request)


def details(sandbox):
    return list(filter(is_detail, sandbox.requests))


def covers(day):
    return lambda request: is_detail(request) and request.start <= day <= request.end
