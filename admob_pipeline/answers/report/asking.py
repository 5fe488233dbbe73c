"""Asks AdMob a question, and puts the answer together."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import Any

from admob_pipeline.answers.report.answer import Answer, Row
from admob_pipeline.answers.report.connector import Connector
from admob_pipeline.answers.report.filters import look_up, parse_filters
from admob_pipeline.answers.report.options import Options
from admob_pipeline.answers.report.order import choose_order, in_order
from admob_pipeline.answers.report.question import make_question
from admob_pipeline.answers.report.sums import Sums
from admob_pipeline.answers.report.timeframe import AccountDays, Timeframe
from admob_pipeline.common.config import load_config
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.money import rounded
from admob_pipeline.common.periods import spans
from admob_pipeline.marts.apps import UNATTRIBUTED
from source_admob.config import clean

Config = str | os.PathLike[str] | Mapping[str, Any]  # The connector's config, or its file.


@dataclass
class Seen:
    """What the connector's rows have shown, besides their figures."""

    account_days: dict[str, AccountDays] = field(default_factory=dict)  # By time zone.
    days: set[date] = field(default_factory=set)  # Those of the period that had rows.
    arriving_days: set[date] = field(default_factory=set)
    unattributed_micros: Counter[str] = field(default_factory=Counter)  # By currency.
    unattributed_days: set[date] = field(default_factory=set)

    def add(self, row: Row, day: date, days: AccountDays) -> None:
        self.account_days[row["reporting_time_zone"]] = days
        if day in days.period:
            self.days.add(day)
        if day >= days.arriving_from:
            self.arriving_days.add(day)
        if row.get("is_remainder"):
            self.unattributed_micros[row["currency_code"]] += row["estimated_earnings_micros"]
            self.unattributed_days.add(day)


def ask(config: Config, options: Options) -> Answer:
    """All of the answer, or an `AdmobError`."""
    report_type = options.type.strip().lower()
    timeframe = Timeframe(options, datetime.now(UTC))
    filters = parse_filters(options.filters or {}, report_type)
    # A question that has no answer is refused here, before AdMob is asked for anything.
    question = make_question(options.by, options.metrics, filters.ready, report_type)
    if options.currency and report_type == "campaign":
        raise AdmobError("AdMob can't convert the campaign report. Leave out --currency.")
    sums = Sums(question, compares=timeframe.compares)
    order = choose_order(options.sort, question, sums.columns())
    periods = timeframe.periods_to_read()
    connector = Connector(_settings(config, options.currency, filters.publisher_ids), periods)
    if filters.named:
        ids = look_up(filters.named, connector, report_type)
        question = make_question(options.by, options.metrics, filters.ready | ids, report_type)

    seen = Seen()
    warnings: list[str] = []
    days_in_zone = cache(timeframe.in_zone)
    for _, row in connector.read([question.report], warnings):
        day, days = date.fromisoformat(row["date"]), days_in_zone(row["reporting_time_zone"])
        if days and day in days:
            sums.add(row, day, days)
            seen.add(row, day, days)

    rows = in_order(sums.rows(), order)
    if not rows and question.report["filters"]:
        warnings.append("No row matches the filters. Their values must be spelled as in reports.")
    warnings += _warnings(seen, is_split=bool(question.report["dimensions"]))
    return Answer(
        columns=sums.columns(),
        rows=rows,
        totals=sums.totals(),
        first_day=min(seen.days, default=None),
        last_day=max(seen.days, default=None),
        compared_with=_compared_with(seen.account_days.values()),
        warnings=list(dict.fromkeys(warnings)),
    )


def _settings(config: Config, currency: str | None, publisher_ids: list[str]) -> dict[str, Any]:
    overrides: dict[str, Any] = {"start_date": "", "end_date": "", "custom_reports": []}  # The question has its own.
    if currency:
        overrides["currency_code"] = currency
    if publisher_ids:
        overrides["publisher_ids"] = publisher_ids
    return clean({**config, **overrides}) if isinstance(config, Mapping) else load_config(Path(config), overrides)


def _compared_with(account_days: Collection[AccountDays]) -> str | None:
    return spans({day for days in account_days if days.previous for day in days.previous.days()}) or None


def _warnings(seen: Seen, *, is_split: bool) -> Iterator[str]:
    if seen.arriving_days:
        yield f"The figures from {min(seen.arriving_days)} on are still arriving."
    if is_split and seen.unattributed_micros:
        amounts = " and ".join(f"{rounded(micros, code):,} {code}" for code, micros in seen.unattributed_micros.items())
        days = spans(seen.unattributed_days)
        yield f'AdMob\'s totals less its rows leave {amounts}, on {days}. That is included as "{UNATTRIBUTED}".'
    for each in seen.account_days.values():
        if each.previous and len(each.period) != len(each.previous):
            yield f"The period has {len(each.period)} days, and the one that it is compared with {len(each.previous)}."
