"""Reads custom reports through the connector, with no state."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from admob_pipeline.answers.report.answer import Row
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period
from admob_pipeline.load import protocol
from admob_pipeline.load.source import admob_source
from source_admob.codes import Code
from source_admob.config import mask

# The connector says these of each account by itself. An answer says them of all its accounts together.
SAID_BY_THE_ANSWER = (Code.REMAINDERS, Code.NO_MATCHING_ROWS)
# The connector's own words for these point to a table or to the next sync, and an answer has neither.
REWORDED = {
    Code.ROWS_REJECTED: "Some of AdMob's rows failed validation. A figure that can't be read counts as nothing.",
    Code.ROWS_MISSING: "AdMob has totals but no rows for these days.",
    Code.NO_TOTAL: "AdMob has rows but no total for these days, so the rows couldn't be checked.",
}


@dataclass(frozen=True, repr=False)
class Connector:
    config: Mapping[str, Any]
    periods: Sequence[Period]

    def read(self, reports: Sequence[Mapping[str, Any]], warnings: list[str]) -> Iterator[tuple[str, Row]]:
        """Each row with its report's name. Adds to `warnings`, and raises any failure after a period's last row."""
        for period in self.periods:
            settings = {"start_date": str(period.first), "end_date": str(period.last), "custom_reports": list(reports)}
            yield from _read({**self.config, **settings}, warnings)


def _read(config: dict[str, Any], warnings: list[str]) -> Iterator[tuple[str, Row]]:
    streams = [protocol.Stream(report["name"], {}) for report in config["custom_reports"]]
    errors: list[str] = []
    failures: list[str] = []
    with closing(admob_source(config).read(streams)) as messages:
        for message in messages:
            if message.record:
                row = message.record.data
                # A row with a rejected date has no place, and a tombstone is no row.
                if row["day_row_number"] and not row.get("_ab_cdc_deleted_at"):
                    yield message.record.stream, row
            elif message.trace and message.trace.error:
                errors.append(str(message.trace.error))
            elif message.log and message.log.summary:
                summary = message.log.summary
                failures = [_in_words(each) for each in summary["failures"]]
                warnings += [_in_words(each) for each in summary["warnings"] if each["code"] not in SAID_BY_THE_ANSWER]
    if errors:  # One that stopped the connector at its start is in no summary.
        raise AdmobError("\n".join(dict.fromkeys(failures or errors)))


def _in_words(problem: Mapping[str, Any]) -> str:
    """A failure or a warning of the connector's summary, as in "pub-1, 2026-03-01: the cause"."""
    subject = ", ".join(filter(None, [*problem["publisher_ids"], problem["days"]]))
    cause = mask(REWORDED.get(problem["code"], problem["cause"]))
    return f"{subject}: {cause}" if subject else cause
