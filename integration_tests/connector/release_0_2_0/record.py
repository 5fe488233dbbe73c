"""Saves what release 0.2.0 wrote, as the two .jsonl.gz files beside this one: the connector's sync, and the tap's.

Unpack commit c571ba6 with `git archive`, and run this file from that folder with PYTHONPATH set to it.
"""

import gzip
import io
import json
import tempfile
from contextlib import redirect_stdout
from datetime import datetime
from pathlib import Path
from unittest import mock

from admob_sandbox import Account, Sandbox
from integration_tests.connector.harness import NOW, Connector, ago, is_detail

ACCOUNT = Account(rows_per_day=6, apps=2, has_incident=False)
SETTINGS = {"start_date": str(ago(60))}
STREAM = "mediation_reports"
SHORT_DAYS = [ago(50), ago(10)]  # One before the lookback, and one in it.
CONNECTOR_SYNC = Path(__file__).with_name("connector.jsonl.gz")
TAP_SYNC = Path(__file__).with_name("tap.jsonl.gz")


def shorten(request, rows):
    """By half a percent, which release 0.2.0 accepted."""
    for row in rows if is_detail(request) else ():
        cell = row["metricValues"].get("ESTIMATED_EARNINGS")
        if cell and row["dimensionValues"]["DATE"]["value"] in [f"{day:%Y%m%d}" for day in SHORT_DAYS]:
            cell["microsValue"] = str(round(int(cell["microsValue"]) * 0.995))
    return rows


class Clock(datetime):
    @classmethod
    def now(cls, tz):
        return NOW


def record(sandbox, folder):
    from tap_admob.tap import TapAdmob

    config = sandbox.config(**SETTINGS)
    result = Connector(folder).read(config, STREAM)
    kept = "".join(json.dumps(message) + "\n" for message in result.messages if message["type"] in ("RECORD", "STATE"))
    CONNECTOR_SYNC.write_bytes(gzip.compress(kept.encode(), mtime=0))
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as stdout:
        TapAdmob(config=config, catalog={"streams": [{"tap_stream_id": STREAM, "selected": True}]}).sync_all()
    TAP_SYNC.write_bytes(gzip.compress(stdout.buffer.getvalue(), mtime=0))


if __name__ == "__main__":
    with Sandbox([ACCOUNT], clock=lambda: NOW) as sandbox, tempfile.TemporaryDirectory() as folder:
        sandbox.edit_rows(shorten)
        with mock.patch("source_admob.components.sync.datetime", Clock):
            record(sandbox, Path(folder))
