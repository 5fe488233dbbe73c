import json
import signal
import threading
import time
from contextlib import suppress

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.common.errors import RefusedError
from admob_pipeline.sync.watch import watch

SECONDS = 1 / 3600
LOGIN = {"client_id": "a", "client_secret": "b", "refresh_token": "1//token"}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(LOGIN | {"sync_frequency_hours": str(0.4 * SECONDS)}))
    return path


def test_it_outlives_any_failure_and_never_starts_early(config):
    outcomes = [AdmobError("No luck."), KeyError("1//token"), SystemExit(3), RefusedError("No."), KeyboardInterrupt()]
    lines, follow_ups, began = [], [], time.time()

    def sync_once():
        if outcome := outcomes.pop(0):
            raise outcome

    watch(sync_once, lambda: follow_ups.append(len(outcomes)), config, lines.append)

    assert (outcomes, follow_ups) == ([], [4, 3, 2, 1])
    assert time.time() - began >= 4 * 0.4
    assert [line for line in lines if not line.startswith("Next sync at")] == [
        "Error: No luck.",
        "Error: KeyError: '****'",
        "Error: SystemExit: 3",
        "Error: No.",
        "Stopped.",
    ]


def test_a_broken_config_keeps_the_schedule_and_a_mended_one_changes_it(config):
    edits = ["{", json.dumps(LOGIN | {"sync_frequency_hours": 8000})]

    def say(line):
        if not edits and line.startswith("Next"):
            threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGTERM]).start()
        lines.append(line)

    lines = []
    watch(lambda: config.write_text(edits.pop(0)), lambda: None, config, say)

    assert [line.split()[0] for line in lines] == ["Next", "Next", "Stopped."]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_even_if_a_library_swallows_the_interruption(config, number):
    runs, handler = [], signal.getsignal(number)

    def sync_once():
        runs.append(number)
        if len(runs) > 1:
            raise KeyboardInterrupt
        with suppress(KeyboardInterrupt):
            signal.raise_signal(number)

    watch(sync_once, pytest.fail, config, print)

    assert runs == [number]
    assert signal.getsignal(number) is handler


def test_it_does_not_start_without_a_usable_schedule(config):
    config.write_text(json.dumps(LOGIN | {"sync_frequency_hours": "often"}))
    with pytest.raises(AdmobError, match="sync_frequency_hours"):
        watch(lambda: pytest.fail("It synced."), pytest.fail, config, print)
