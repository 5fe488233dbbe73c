"""`doctor` runs the whole command. `reader_of` is for single checks, and builds the probe only once."""

import json
from contextlib import ExitStack
from dataclasses import asdict
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from admob_pipeline.__main__ import main
from admob_pipeline.doctor.diagnose import RETRIES
from admob_pipeline.doctor.privacy import Scrubber
from admob_pipeline.doctor.reader import AccountReader
from admob_sandbox import Account, Sandbox
from source_admob.config import clean
from source_admob.probe import Probe

SMALL = Account(rows_per_day=40, history_days=20)


class Findings:
    """Findings in the form that `--json` gives them."""

    def __init__(self, findings):
        self.findings = [each if isinstance(each, dict) else asdict(each) for each in findings]

    def all(self, check, subject=None, **figures):
        return [
            finding
            for finding in self.findings
            if finding["check"] == check
            and subject in (None, finding.get("subject"))
            and figures.items() <= finding["figures"].items()
        ]

    def one(self, check, subject=None, **figures):
        [finding] = self.all(check, subject, **figures)
        return finding


class Result(Findings):
    """`printed` is all of the command's output, on stdout and stderr."""

    def __init__(self, exit_code, printed, is_json):
        super().__init__(json.loads(printed)["findings"] if is_json else [])
        self.exit_code, self.printed = exit_code, printed


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr("airbyte_cdk.sources.streams.http.rate_limiting.time", SimpleNamespace(sleep=lambda _: None))


@pytest.fixture
def doctor(tmp_path, capfd):
    def run(config, options=("--json",)):
        path = tmp_path / "config.json"
        path.write_text(json.dumps(config))
        with pytest.raises(SystemExit) as ending:
            main(["doctor", "--config", str(path), *options])
        return Result(ending.value.code, "".join(capfd.readouterr()), "--json" in options)

    return run


@pytest.fixture
def sandbox():
    with Sandbox([SMALL]) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def shared_probe():
    with Sandbox() as sandbox:
        config = clean(sandbox.config(retry_attempts=RETRIES))
        probe = Probe(config, most_report_requests=10_000)
        [account] = probe.find_accounts().values()
    return SimpleNamespace(probe=probe, account=account, config=config, port=sandbox.port, scrubber=Scrubber())


@pytest.fixture
def reader_of(shared_probe):
    """Starts a sandbox where the shared probe looks for one, and gives it with a reader of its account."""
    with ExitStack() as stack:

        def start(account=SMALL, **settings):
            shared = shared_probe
            sandbox = stack.enter_context(Sandbox([account], port=shared.port))
            config = shared.config | settings
            return sandbox, AccountReader(shared.probe, shared.account, config, shared.scrubber, datetime.now(UTC))

        yield start
