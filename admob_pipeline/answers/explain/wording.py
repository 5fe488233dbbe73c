"""Puts an explanation into words."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from babel import Locale

from admob_pipeline.answers.explain.comparison import Compared, Figure
from admob_pipeline.answers.explain.explanation import Explanation
from admob_pipeline.common.money import spoken
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.names import Names

HELD = 0.1  # A figure held if it moved by less than this share, and by less than half as much as the other.


def lines(explanation: Explanation) -> Iterator[str]:
    """What `admob explain` prints."""
    for total in explanation.totals:
        yield total.text
        causes = [cause for cause in explanation.causes if cause.currency_code == total.currency_code]
        if not causes:
            yield "  Nothing stands out."
            continue
        if not causes[0].stands_out:
            yield f"  No part stands out. Overall, {total.how}. The change is largest here:"
        yield from (f"  {cause.text}" for cause in causes)
        if total.rest_micros:
            yield f"  The rest: {spoken(total.rest_micros, total.currency_code, signed=True)}"
    yield from explanation.notes


def change(micros: Figure, currency_code: str) -> str:
    """Such as "-$306 (-3%)"."""
    relative = f" ({micros.change / micros.usual:+.0%})" if micros.usual > 0 else ""
    return spoken(micros.change, currency_code, signed=True) + relative


def day_total(day: date, micros: Figure, currency_code: str) -> str:
    return (
        f"{day:%A} {day}: {spoken(micros.actual, currency_code)}, {change(micros, currency_code)}"
        f" on a usual {day:%A}'s {spoken(micros.usual, currency_code)}"
    )


def period_total(period: Period, against: Period, micros: Figure, accounts: Sequence[Compared]) -> str:
    currency_code = accounts[0].currency_code
    start = f"{period}: {spoken(micros.actual, currency_code)}"
    if all(account.samples.scale == 1 for account in accounts):
        return f"{start}, {change(micros, currency_code)} on {spoken(micros.usual, currency_code)} in {against}"
    daily = Figure(
        round(sum(account.micros.usual / len(account.samples.own) for account in accounts)),
        round(sum(account.micros.actual / len(account.samples.own) for account in accounts)),
    )
    return (
        f"{start}, or {spoken(daily.actual, currency_code)} a day, {change(daily, currency_code)}"
        f" on {spoken(daily.usual, currency_code)} a day in {against}"
    )


def unattributed(micros: int, currency_code: str) -> str:
    return f"{spoken(micros, currency_code)} is unattributed: it is in AdMob's total, but under no app or ad source."


def label(where: Mapping[str, str | None], names: Names, *, is_alone: bool) -> str:
    """Such as "Unity Ads in Brazil, in Pebble Quest"."""
    parts = [part for part in (_ads(where, names), _country(where)) if part]
    subject, place = " in ".join(parts), _place(where, names)
    if subject and place:
        text = f"{subject}, in {place}" if len(parts) > 1 else f"{subject} in {place}"
    else:
        text = subject or place
    if text.startswith(("the ad unit ", "an unknown ")):
        return text[0].upper() + text[1:]
    return text or ("Everything" if is_alone else "Everything else")


def _ads(where: Mapping[str, str | None], names: Names) -> str:
    source = ""
    if "ad_source_id" in where:
        source = names.ad_source(where["ad_source_id"]) if where["ad_source_id"] else "an unknown ad source"
    if "format" not in where:
        return source
    ads = f"{(where['format'] or 'unknown').replace('_', ' ').capitalize()} ads"
    return f"{ads} from {source}" if source else ads


def _country(where: Mapping[str, str | None]) -> str:
    if "country" not in where:
        return ""
    code = where["country"]
    return Locale("en").territories.get(code, code) if code else "an unknown country"


def _place(where: Mapping[str, str | None], names: Names) -> str:
    if "ad_unit_id" in where:
        return names.ad_unit(where["ad_unit_id"]) if where["ad_unit_id"] else "an unknown ad unit"
    if app_id := where.get("app_id"):
        return names.app(app_id)
    return where.get("publisher_id") or ""


def share_of(part: int, total: int) -> str:
    if part * total <= 0:
        return ""
    direction = "drop" if total < 0 else "rise"
    if part / total >= 1.005:
        return f", more than the whole {direction}"
    return f", {part / total:.0%} of the {direction}"


def how(micros: Figure, impressions: Figure) -> str:
    """Such as "eCPM fell 45%, impressions held", with the one that moved more first."""
    if not impressions.actual:
        return "no impressions"
    if micros.usual <= 0 or not impressions.usual:
        return "new revenue"
    moves = {
        "impressions": impressions.actual / impressions.usual - 1,
        "eCPM": (micros.actual / impressions.actual) / (micros.usual / impressions.usual) - 1,
    }
    least = max(0.01, min(HELD, max(map(abs, moves.values())) / 2))
    return ", ".join(
        f"{name} held" if abs(move) < least else f"{name} {'fell' if move < 0 else 'rose'} {abs(move):.0%}"
        for name, move in sorted(moves.items(), key=lambda pair: -abs(pair[1]))
    )
