"""Reads custom reports through the connector, once and with no state."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from admob_pipeline.answers.report.answer import Row
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.load import protocol
from admob_pipeline.load.source import admob_source

# The connector says these of each account by itself. An answer says them of all its accounts together.
SAID_BY_THE_ANSWER = re.compile(r"matches the filters|remainder")
# Advice about a sync and its tables, which an answer doesn't have.
ONLY_IN_A_SYNC = re.compile(r"^The next sync|\b(report_days|daily_totals|mediation_reports|validation_error)\b")
# A sync fails once over a very large remainder, after sending every row. With no state, that would be every time.
LARGE_REMAINDER = "sent with a remainder"


def read_reports(
    config: Mapping[str, Any], reports: Sequence[Mapping[str, Any]], warnings: list[str]
) -> Iterator[tuple[str, Row]]:
    """Each row with its report's name. Adds to `warnings`, and raises any failure after the last row."""
    source = admob_source({**config, "custom_reports": list(reports)})
    failures = []
    has_every_row = False
    with closing(source.read([protocol.Stream(report["name"], {}) for report in reports])) as messages:
        for message in messages:
            if message.record:
                row = message.record.data
                # A row with a rejected date has no place, and a tombstone is no row.
                if row["day_row_number"] and not row.get("_ab_cdc_deleted_at"):
                    yield message.record.stream, row
            elif message.trace and message.trace.error:
                failures.append(_without_pointers(str(message.trace.error)))
            elif message.log and message.log.summary:
                causes = [failure["cause"] for failure in message.log.summary["failures"]]
                has_every_row = bool(causes) and all(LARGE_REMAINDER in cause for cause in causes)
            elif message.log and message.log.level == "WARN" and not SAID_BY_THE_ANSWER.search(message.log.message):
                warnings.append(_without_pointers(message.log.message))
    if failures and not has_every_row:
        raise AdmobError("\n".join(dict.fromkeys(failures)))


def _without_pointers(message: str) -> str:
    """Its first sentence says what happened. Later ones are left out if they are advice about a sync."""
    cause, *advice = re.split(r"(?<=\.) ", message)
    return " ".join([cause, *(sentence for sentence in advice if not ONLY_IN_A_SYNC.search(sentence))])
