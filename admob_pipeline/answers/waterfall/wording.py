"""The waterfall's findings in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from admob_pipeline.answers.waterfall.results import LineType, Waterfall
from admob_pipeline.common.money import spoken

MOST_SHOWN = 20  # Of each kind of finding.
APPROVAL_STATES = {"IN_REVIEW": "Google is reviewing it", "ACTION_REQUIRED": "it needs your action in AdMob"}


def lines(found: Waterfall) -> Iterator[str]:
    if found.periods:
        first_day = min(period.first_day for period in found.periods)
        last_day = max(period.last_day for period in found.periods)
        yield f"Bidding against waterfall, {first_day} to {last_day}:"
        yield from (f"  {_line_type(each)}" for each in found.line_types)
        yield from _section("Lines that cost requests and earn next to nothing", [x.text for x in found.weak_lines])
        if not found.weak_lines:
            yield "No line costs requests and earns next to nothing."
    yield from _section("Ad units with no requests", [unit.text for unit in found.idle_ad_units])
    yield from _section("Apps that aren't approved", [app.text for app in found.unapproved_apps])
    yield from found.notes


def weak_line(row: Mapping[str, Any], *, names_account: bool) -> str:
    """`row` is one of admob__waterfall_lines."""
    source = row["ad_source_name"] or row["ad_source_id"]
    name = row["ad_source_instance_name"] or source
    settings = [] if source in name else [source]
    if row["floor_usd_micros"] is not None:
        settings.append(f"floor {spoken(row['floor_usd_micros'], 'USD')}")
    if row["experiment_variant"]:
        settings.append(f"variant {row['experiment_variant']}")
    if settings:
        name += f" ({', '.join(settings)})"

    group = row["mediation_group_name"] or row["mediation_group_id"] or "no group"
    if names_account:
        group += f" of {row['publisher_id']}"

    earned = "nothing"
    if row["estimated_earnings_micros"]:
        amount = spoken(row["estimated_earnings_micros"], row["currency_code"])
        earned = f"{amount}, {row['group_earnings_share']:.2%} of the group"
    return f"{name} in {group}: {row['ad_requests']:,} requests earned {earned}"


def idle(row: Mapping[str, Any], app_name: str | None) -> str:
    """`row` is one of admob__ad_unit_activity."""
    return f"{app_name or 'Unknown app'}: {row['ad_unit_name'] or row['ad_unit_id']}"


def _line_type(sums: LineType) -> str:
    parts = [spoken(sums.estimated_earnings_micros, sums.currency_code)]
    if sums.earnings_share is not None:
        parts.append(f"{sums.earnings_share:.0%} of earnings")
    if sums.ecpm is not None:
        parts.append(f"eCPM {spoken(round(sums.ecpm * 1e6), sums.currency_code)}")
    return f"{sums.line_type.capitalize()}: {', '.join(parts)}"


def _section(title: str, findings: Sequence[str]) -> Iterator[str]:
    if findings:
        yield f"{title}:"
    yield from (f"  {text}" for text in findings[:MOST_SHOWN])
    if len(findings) > MOST_SHOWN:
        yield f"  And {len(findings) - MOST_SHOWN:,} more. Add --json for all, or choose an --account or an --app."
