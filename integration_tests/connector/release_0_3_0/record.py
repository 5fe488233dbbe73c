"""Saves what release 0.3.0 wrote, as the .jsonl.gz files beside this one.

Unpack commit 4517dc8 with `git archive`, and run this file from that folder with PYTHONPATH set to it.
"""

import gzip
import io
import json
import tempfile
from contextlib import redirect_stdout
from datetime import timedelta
from pathlib import Path

import pytest

from admob_sandbox import Account, Sandbox
from integration_tests.connector.harness import NOW, Connector, ago

ACCOUNT = Account(rows_per_day=4, apps=2, has_incident=False)
SETTINGS = {"start_date": str(ago(100))}
STREAM = "mediation_reports"
OVER_DAYS = [ago(50), ago(10)]  # One before the lookback, and one in it.
SHORT_DAYS = [ago(63), ago(20)]  # By over half, so each has the flag of that release's alarm.
WITHDRAWN_DAY = ago(95)  # That release took it for expired.
CONNECTOR_SYNCS = Path(__file__).with_name("connector.jsonl.gz")
KILLED_CONVERSION = Path(__file__).with_name("conversion.jsonl.gz")  # A sync, and a change to euros that was killed.
TAP_SYNC = Path(__file__).with_name("tap.jsonl.gz")


def upset_detail(sandbox):
    sandbox.shorten_detail(-0.005, days=OVER_DAYS)
    sandbox.shorten_detail(0.6, days=SHORT_DAYS)


def save(path, results):
    messages = [message for result in results for message in result.messages if message["type"] in ("RECORD", "STATE")]
    path.write_bytes(gzip.compress("".join(json.dumps(each) + "\n" for each in messages).encode(), mtime=0))


def record(sandbox, connector):
    from tap_admob.tap import TapAdmob

    config = sandbox.config(**SETTINGS)
    upset_detail(sandbox)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as stdout:
        catalog = {"streams": [{"tap_stream_id": STREAM, "selected": True}]}
        TapAdmob(config=config | {"max_total_difference_percent": 100}, catalog=catalog).sync_all()
    TAP_SYNC.write_bytes(gzip.compress(stdout.buffer.getvalue(), mtime=0))

    first = connector.read(config, STREAM)
    save(
        KILLED_CONVERSION,
        [first, connector.read(config | {"currency_code": "EUR"}, STREAM, state=first.state, kill_after=60)],
    )
    sandbox.restate(WITHDRAWN_DAY, remove=1)
    connector.now += timedelta(seconds=1)
    save(CONNECTOR_SYNCS, [first, connector.read(config, STREAM, state=first.state)])


if __name__ == "__main__":
    with Sandbox([ACCOUNT], clock=lambda: NOW) as sandbox, tempfile.TemporaryDirectory() as folder:
        record(sandbox, Connector(Path(folder)).keep_the_time(pytest.MonkeyPatch()))
