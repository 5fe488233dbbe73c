"""The digest as text that fits a phone's screen. What is cut short here is whole in the JSON."""

from collections.abc import Iterator, Sequence

from admob_pipeline.answers.digest.summary import DayTotal, Digest
from admob_pipeline.answers.explain import causes_in
from admob_pipeline.common.money import format_money

MOST_CURRENCIES = 3
MOST_CAUSES = 2
MOST_ALERTS = 3
MOST_NOTES = 2
LONGEST_LINE = 120


def digest_lines(digest: Digest) -> list[str]:
    lines = [line for total in digest.totals[:MOST_CURRENCIES] for line in _currency(digest, total)]
    if len(digest.totals) > MOST_CURRENCIES:
        lines.append(f"And {len(digest.totals) - MOST_CURRENCIES} more currencies in `admob digest --json`.")
    if digest.movers:
        lines += ["Last 7 days, on the 7 before:", *_indented([mover.text for mover in digest.movers])]
    if digest.alerts:
        messages = [alert.message for alert in digest.alerts]
        lines += ["Alerts:", *_indented(_first(messages, MOST_ALERTS, "in `admob digest --json`"))]
    else:
        lines.append("No alerts.")
    lines += _first(digest.notes, MOST_NOTES, "in `admob digest --json`")
    return [line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…" for line in lines]


def _currency(digest: Digest, total: DayTotal) -> Iterator[str]:
    """Its day, that day's causes, and its month."""
    code = total.currency_code
    yield f"AdMob{f' in {code}' if len(digest.totals) > 1 else ''} on {total.day:%A} {total.day}"
    earned = format_money(total.actual_micros, code)
    if total.norm_micros and total.change_micros is not None:
        earned += f", {total.change_micros / total.norm_micros:+z.0%} on a usual {total.day:%A}"
    yield earned
    causes = [cause.text for cause in causes_in(code, digest.causes)]
    yield from _indented(_first(causes, MOST_CAUSES, f"in `admob explain {total.day}`"))
    for month in digest.months:
        if month.currency_code == code:
            yield month.text
            if month.forecast_text:
                yield f"  {month.forecast_text}"


def _first(lines: Sequence[str], most: int, where: str) -> list[str]:
    shown = [" ".join(line.split("\n")) for line in lines[:most]]
    return [*shown, f"And {len(lines) - most} more {where}."] if len(lines) > most else shown


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]
