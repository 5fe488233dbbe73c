"""`admob waterfall`: the lines, ad units and apps that are worth a look, as the marts have judged them.

The classes are the shape of its JSON, and each `text` is the sentence that it prints.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

from admob_pipeline.common.money import format_money
from admob_pipeline.marts import App, choose_accounts, find_app, mart, read_apps
from admob_pipeline.marts.days import placeholders
from admob_pipeline.warehouse import Session

WATERFALL_MARTS = ("ad_source_report", "waterfall_lines", "line_types", "ad_unit_activity", "app_approvals")
APPROVAL_STATES = {"IN_REVIEW": "Google is reviewing it", "ACTION_REQUIRED": "it needs your action in AdMob"}

Row = dict[str, Any]


@dataclass(frozen=True)
class AccountPeriod:
    publisher_id: str
    first_day: date
    last_day: date


@dataclass(frozen=True)
class WeakLine:
    publisher_id: str
    mediation_group_id: str | None
    mediation_group_name: str | None
    ad_source_id: str
    ad_source_name: str | None
    ad_source_instance_id: str | None
    ad_source_instance_name: str | None
    line_type: str
    floor_usd_micros: int | None
    experiment_variant: str | None
    currency_code: str
    ad_requests: int
    impressions: int
    estimated_earnings_micros: int
    group_earnings_share: float | None
    request_rpm: float
    group_request_rpm: float
    text: str


@dataclass(frozen=True)
class LineType:
    """What the bidding lines earned, or the waterfall lines, or what is unattributed: in one format, or in all."""

    currency_code: str
    format: str | None
    line_type: str
    estimated_earnings_micros: int
    impressions: int
    earnings_share: float | None  # Of the same format, or of all.
    ecpm: float | None


@dataclass(frozen=True)
class IdleAdUnit:
    publisher_id: str
    app_id: str | None
    app_name: str | None
    ad_unit_id: str
    ad_unit_name: str | None
    format: str | None
    text: str


@dataclass(frozen=True)
class UnapprovedApp:
    publisher_id: str
    app_id: str
    app_name: str
    approval_state: str
    text: str


@dataclass(frozen=True)
class Waterfall:
    periods: list[AccountPeriod]
    weak_lines: list[WeakLine]
    line_types: list[LineType]
    formats: list[LineType]  # Only these have eCPMs that can be compared.
    idle_ad_units: list[IdleAdUnit]
    unapproved_apps: list[UnapprovedApp]
    notes: list[str]  # What couldn't be looked at, and why.


def waterfall(session: Session, *, account: str | None = None, app: str | None = None) -> Waterfall:
    """With `app`, the lines are those of the mediation groups that serve it, judged on all of a group's traffic."""
    accounts = choose_accounts(session, [account] if account else [])
    approvals = _read(session, "app_approvals", accounts)
    apps = read_apps(session)
    chosen = find_app(app, [each for each in apps.values() if each.publisher_id in accounts]) if app else None
    if chosen:
        accounts = [chosen.publisher_id]

    lines = _read(session, "waterfall_lines", accounts)
    types = _read(session, "line_types", accounts)
    units = _read(session, "ad_unit_activity", accounts)
    periods = {
        row["publisher_id"]: AccountPeriod(row["publisher_id"], row["first_day"], row["last_day"]) for row in lines
    }
    notes = list(_notes(accounts, lines, units, approvals))
    if chosen:
        groups = _groups_that_serve(session, chosen, periods.get(chosen.publisher_id))
        lines = [row for row in lines if row["mediation_group_id"] in groups]
        types = [row for row in types if row["mediation_group_id"] in groups]
        units = [row for row in units if row["app_id"] == chosen.app_id]
        approvals = [row for row in approvals if row["app_id"] == chosen.app_id]
        notes.append(f"The lines' figures are for all apps in the mediation groups that serve {chosen.label}.")

    return Waterfall(
        periods=list(periods.values()),
        weak_lines=_weak_lines(lines, names_account=len(accounts) > 1),
        line_types=_line_types([row | {"format": None} for row in types]),
        formats=_line_types([row for row in types if row["format"]]),
        idle_ad_units=_idle_ad_units(units, apps),
        unapproved_apps=_unapproved_apps(approvals, apps),
        notes=notes,
    )


def _read(session: Session, name: str, accounts: Collection[str]) -> list[Row]:
    return session.query(
        f"select * from {mart(name)} where publisher_id in ({placeholders(accounts)}) order by publisher_id", *accounts
    )


def _groups_that_serve(session: Session, app: App, period: AccountPeriod | None) -> set[str]:
    if period is None:
        return set()
    rows = session.query(
        f"select distinct mediation_group_id from {mart('ad_source_report')}"
        " where app_id = %s and date_day between %s and %s",
        app.app_id,
        period.first_day,
        period.last_day,
    )
    return {row["mediation_group_id"] for row in rows}


def _notes(accounts: list[str], lines: list[Row], units: list[Row], approvals: list[Row]) -> Iterator[str]:
    needs = (
        (lines, "no line was judged, since the marts have no settled day of mediation_reports"),
        (units, "idle ad units weren't looked for, since the stream ad_units isn't synced or is empty"),
        (approvals, "approval wasn't checked, since the stream apps isn't synced or is empty"),
    )
    for rows, consequence in needs:
        present = {row["publisher_id"] for row in rows}
        if lacking := [account for account in accounts if account not in present]:
            yield f"{', '.join(lacking)}: {consequence}."


def _weak_lines(lines: list[Row], *, names_account: bool) -> list[WeakLine]:
    weak = [row for row in lines if row["is_weak"]]
    weak.sort(key=lambda row: (-row["ad_requests"], row["ad_source_instance_id"] or ""))
    columns = [field.name for field in fields(WeakLine) if field.name != "text"]
    return [
        WeakLine(**{name: row[name] for name in columns}, text=_describe_line(row, names_account=names_account))
        for row in weak
    ]


def _describe_line(row: Row, *, names_account: bool) -> str:
    source = row["ad_source_name"] or row["ad_source_id"]
    name = row["ad_source_instance_name"] or source
    settings = [] if source in name else [source]
    if row["floor_usd_micros"] is not None:
        settings.append(f"floor {format_money(row['floor_usd_micros'], 'USD')}")
    if row["experiment_variant"]:
        settings.append(f"variant {row['experiment_variant']}")
    if settings:
        name += f" ({', '.join(settings)})"

    group = row["mediation_group_name"] or row["mediation_group_id"] or "no group"
    if names_account:
        group += f" of {row['publisher_id']}"

    earned = "nothing"
    if row["estimated_earnings_micros"]:
        amount = format_money(row["estimated_earnings_micros"], row["currency_code"])
        earned = f"{amount}, {row['group_earnings_share']:.2%} of the group"
    return f"{name} in {group}: {row['ad_requests']:,} requests earned {earned}"


def _line_types(rows: list[Row]) -> list[LineType]:
    """Within each currency and format, the type that earned most comes first."""
    by_format: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        by_format[row["currency_code"], row["format"] or ""].append(row)
    line_types = []
    for (currency_code, ad_format), of_format in sorted(by_format.items()):
        micros: Counter[str] = Counter()
        impressions: Counter[str] = Counter()
        for row in of_format:
            micros[row["line_type"]] += row["estimated_earnings_micros"]
            impressions[row["line_type"]] += row["impressions"] or 0
        for line_type, earned in micros.most_common():
            shown = impressions[line_type]
            share = earned / micros.total() if micros.total() else None
            ecpm = earned / shown / 1000 if shown > 0 and line_type != "unattributed" else None
            line_types.append(LineType(currency_code, ad_format or None, line_type, earned, shown, share, ecpm))
    return line_types


def _idle_ad_units(units: list[Row], apps: Mapping[str, App]) -> list[IdleAdUnit]:
    idle = []
    for row in units:
        if row["is_idle"]:
            app_name = apps[row["app_id"]].label if row["app_id"] in apps else row["app_id"]
            unit = (row["ad_unit_id"], row["ad_unit_name"], row["format"])
            text = f"{app_name or 'Unknown app'}: {row['ad_unit_name'] or row['ad_unit_id']}"
            idle.append(IdleAdUnit(row["publisher_id"], row["app_id"], app_name, *unit, text))
    return sorted(idle, key=lambda unit: (unit.text, unit.ad_unit_id))


def _unapproved_apps(approvals: list[Row], apps: Mapping[str, App]) -> list[UnapprovedApp]:
    unapproved = []
    for row in approvals:
        app, state = apps[row["app_id"]], row["approval_state"]
        if state in APPROVAL_STATES:
            text = f"{app.label}: {APPROVAL_STATES[state]}"
            unapproved.append(UnapprovedApp(app.publisher_id, app.app_id, app.label, state, text))
    return sorted(unapproved, key=lambda app: app.text)
