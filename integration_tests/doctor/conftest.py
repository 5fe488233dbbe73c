import json
from datetime import UTC, datetime

import pytest

from admob_pipeline.__main__ import main
from admob_sandbox import Account, Sandbox


class Result:
    """What `admob doctor --json` printed."""

    def __init__(self, exit_code, printed):
        self.exit_code, self.printed = exit_code, printed

    @property
    def findings(self):
        return json.loads(self.printed)["findings"]

    def all(self, check, subject=None, **figures):
        return [
            finding
            for finding in self.findings
            if finding["check"] == check
            and subject in (None, finding["subject"])
            and figures.items() <= finding["figures"].items()
        ]

    def one(self, check, subject=None, **figures):
        [finding] = self.all(check, subject, **figures)
        return finding


@pytest.fixture
def doctor(tmp_path, capfd):
    """Runs the command with a config. `printed` is all of its output, on stdout and stderr."""

    def run(config, options=("--json",)):
        path = tmp_path / "config.json"
        path.write_text(json.dumps(config))
        with pytest.raises(SystemExit) as ending:
            main(["doctor", "--config", str(path), *options])
        return Result(ending.value.code, "".join(capfd.readouterr()))

    return run


@pytest.fixture
def sandbox():
    """Its clock stands still, so that midnight can't pass during a test."""
    now = datetime.now(UTC)
    with Sandbox([Account(rows_per_day=40, history_days=20)], clock=lambda: now) as sandbox:
        yield sandbox
