"""Checks a warehouse's health now, even while a sync is writing to it."""

from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from admob_pipeline.answers.alerts import Alert
from admob_pipeline.answers.digest import Digest, make_digest
from admob_pipeline.common.errors import AdmobError, Failure
from admob_pipeline.monitor.facts import KILLED, Facts
from admob_pipeline.monitor.reading import read_facts
from admob_pipeline.monitor.rules import Health, assess
from admob_pipeline.warehouse import Warehouse


def check_health(warehouse: Warehouse, drop_percent: float | None = None) -> Health:
    """Only reads. A warehouse that is missing or can't be reached is an alert, not an error."""
    try:
        facts = _current_facts(warehouse, drop_percent)
    except AdmobError as error:
        nothing_known = assess(Facts(), datetime.now(UTC))
        return replace(nothing_known, alerts=[Alert("warehouse_unavailable", str(error))])
    return assess(facts, datetime.now(UTC))


def read_digest(warehouse: Warehouse, day: str | None = None) -> Digest:
    """The digest, with the alerts of `admob status`."""
    return make_digest(warehouse, day, standing_alerts=lambda: check_health(warehouse).alerts)


def _current_facts(warehouse: Warehouse, drop_percent: float | None) -> Facts:
    was_locked = warehouse.is_locked()
    if was_locked and (snapshot := warehouse.read_snapshot()):
        with suppress(msgspec.DecodeError):  # The sync is still writing it.
            return msgspec.json.decode(snapshot, type=Facts)
    facts = read_facts(warehouse, drop_percent)
    # A live sync holds the lock. It may have begun or ended during the read, so the lock is tried on both sides.
    if not was_locked and not warehouse.is_locked():
        for run in facts.runs:
            if run.status == "running":
                run.status, run.error, run.failures = "failed", KILLED, (Failure(KILLED),)
    return facts
