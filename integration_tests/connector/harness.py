"""Runs the `source-admob` command, in this process or as a real one, and loads its output as a destination would."""

import subprocess
from collections import Counter, defaultdict
from datetime import date, timedelta

from integration_tests.services import command
from unit_tests.connector.command import NOW, Command, Result

REPORTS = ["network_reports", "network_ad_type_reports", "mediation_reports", "daily_totals", "campaign_reports"]
LISTS = ["accounts", "apps", "ad_units", "ad_sources", "adapters", "mediation_groups", "ad_unit_mappings"]
TODAY = NOW.date()  # In the sandbox's default zone too.


def ago(days):
    return TODAY - timedelta(days=days)


class Connector(Command):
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
