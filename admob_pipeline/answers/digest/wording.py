"""The digest as text that fits a phone's screen. What is cut short here is whole in the JSON."""

from collections.abc import Iterator, Sequence

from admob_pipeline.answers.digest.month import MonthSoFar
from admob_pipeline.answers.digest.summary import DayTotal, Digest, DigestAlert
from admob_pipeline.common.money import spoken
from admob_pipeline.common.periods import month_of

MOST_CURRENCIES = 3
MOST_CAUSES = 2
MOST_ALERTS = 3
MOST_NOTES = 2
LONGEST_LINE = 120


def digest_lines(digest: Digest) -> list[str]:
    lines = [f"AdMob on {digest.day:%A} {digest.day}"]
    lines += _first([_day(digest, total) for total in digest.totals], MOST_CURRENCIES, "currencies")
    lines += _indented(_first([cause.text for cause in digest.causes], MOST_CAUSES, "in `admob explain`"))
    for month in digest.months[:MOST_CURRENCIES]:
        lines += [month.text, *_indented(list(_forecast(month)))]
    if digest.movers:
        lines += ["Last 7 days, on the 7 before:", *_indented([mover.text for mover in digest.movers])]
    if digest.alerts:
        messages = [alert.message for alert in _each_kind_first(digest.alerts)]
        lines += ["Alerts:", *_indented(_first(messages, MOST_ALERTS, "in `admob digest --json`"))]
    else:
        lines.append("No alerts.")
    lines += _first(digest.notes, MOST_NOTES, "in `admob explain`")
    return [line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…" for line in lines]


def _day(digest: Digest, total: DayTotal) -> str:
    earned = spoken(total.actual_micros, total.currency_code)
    if not total.norm_micros or total.change_micros is None:
        return earned
    return f"{earned}, {total.change_micros / total.norm_micros:+z.0%} on a usual {digest.day:%A}"


def _forecast(month: MonthSoFar) -> Iterator[str]:
    if month.forecast_micros is None or month.low_micros is None or month.high_micros is None:
        yield "A forecast needs two weeks of history."
    elif month.last_day != month_of(month.last_day).last or month.forecast_micros != month.actual_micros:
        amounts = (month.forecast_micros, month.low_micros, month.high_micros)
        expected, low, high = (spoken(micros, month.currency_code) for micros in amounts)
        yield f"Forecast: {expected} (80%: {low} to {high})"


def _each_kind_first(alerts: list[DigestAlert]) -> list[DigestAlert]:
    """Three days of one drop mustn't crowd out a dead network. Of each kind, the last is the newest."""
    newest = list({alert.code: alert for alert in alerts}.values())
    return newest + [alert for alert in alerts if alert not in newest]


def _first(lines: Sequence[str], most: int, rest: str) -> list[str]:
    shown = [" ".join(line.split("\n")) for line in lines[:most]]
    return [*shown, f"And {len(lines) - most} more {rest}."] if len(lines) > most else shown


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]
