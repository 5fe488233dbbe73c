"""A stream of the kind in Airbyte's tutorial, added to the manifest, through the real connector's process."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from admob_sandbox import Account
from fixed_clock import python_path
from integration_tests.pipeline.running import still_sandbox
from integration_tests.services import ROOT

STREAM = """
type: DeclarativeStream
retriever:
  type: SimpleRetriever
  requester: {type: HttpRequester, http_method: GET}
  record_selector:
    type: RecordSelector
    extractor: {type: DpathExtractor, field_path: []}
incremental_sync:
  type: DatetimeBasedCursor
  cursor_field: date
  datetime_format: "%Y-%m-%d"
  start_datetime: "2024-03-01"
  start_time_option: {type: RequestOption, inject_into: request_parameter, field_name: since}
schema_loader:
  type: InlineSchemaLoader
  schema:
    type: object
    properties:
      date: {type: string}
      rate: {type: number}
"""


class Rates(BaseHTTPRequestHandler):
    def do_GET(self):
        [since] = parse_qs(urlsplit(self.path).query)["since"]
        self.server.asked_since.append(since)
        self.send_response(200)
        self.end_headers()
        rates = [{"date": day, "rate": rate} for day, rate in self.server.rates.items() if day >= since]
        self.wfile.write(json.dumps(rates).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Rates) as server:
        server.asked_since, server.rates = [], {"2024-03-01": 1.1, "2024-03-02": 1.2}
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def connector_with_rates(folder, url):
    """A copy of the connector, whose manifest has the stream twice: with a key, and without."""
    manifest = yaml.safe_load((ROOT / "manifest.yaml").read_text())
    for settings in ({"name": "keyed_rates", "primary_key": "date"}, {"name": "rates"}):
        stream = yaml.safe_load(STREAM) | settings
        stream["retriever"]["requester"]["url"] = url
        manifest["streams"].append(stream)
    shutil.copytree(ROOT / "source_admob", folder / "source_admob")
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))
    return {"PYTHONPATH": python_path(folder)}


@pytest.mark.full
def test_it_syncs_beside_a_report_and_resumes_from_its_own_cursor_with_no_row_twice(user, server):
    connector = connector_with_rates(user.folder / "connector", f"http://127.0.0.1:{server.server_port}/rates")
    with still_sandbox(Account(rows_per_day=10, history_days=5)) as sandbox:
        user.save(sandbox.config())
        user.load("keyed_rates,rates,daily_totals", env=connector)
        server.rates["2024-03-03"] = 1.3
        user.load("keyed_rates,rates,daily_totals", env=connector)

    assert server.asked_since == ["2024-03-01", "2024-03-01", "2024-03-02", "2024-03-02"]
    for table in ("keyed_rates", "rates"):
        rows = user.warehouse.query(f"select date, rate from admob_raw.{table} order by date")
        assert [(row["date"], row["rate"]) for row in rows] == list(server.rates.items())
    assert user.micros("admob_raw.daily_totals", "date") == sandbox.totals()
