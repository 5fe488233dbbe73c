"""Reads the waterfall's findings from the marts."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from typing import Any

from admob_pipeline.answers.waterfall import wording
from admob_pipeline.answers.waterfall.results import (
    AccountPeriod,
    IdleAdUnit,
    LineType,
    UnapprovedApp,
    Waterfall,
    WeakLine,
)
from admob_pipeline.marts.accounts import choose_accounts
from admob_pipeline.marts.apps import App, find_app, read_apps
from admob_pipeline.marts.days import mart, placeholders
from admob_pipeline.marts.reader import require_marts
from admob_pipeline.warehouse import Session

MARTS = ("days", "app_report", "ad_source_report", "waterfall_lines", "ad_unit_activity", "app_approvals")

Row = dict[str, Any]


def waterfall(session: Session, *, account: str | None = None, app: str | None = None) -> Waterfall:
    """With `app`, the lines are those of the mediation groups that serve it, judged on all of a group's traffic."""
    require_marts(session, *MARTS)
    accounts = choose_accounts(session, [account] if account else [])
    approvals = _read(session, "app_approvals", accounts)
    apps = read_apps(session)
    chosen = find_app(app, [each for each in apps.values() if each.publisher_id in accounts]) if app else None
    if chosen:
        accounts = [chosen.publisher_id]

    lines = _read(session, "waterfall_lines", accounts)
    units = _read(session, "ad_unit_activity", accounts)
    periods = {
        row["publisher_id"]: AccountPeriod(row["publisher_id"], row["first_day"], row["last_day"]) for row in lines
    }
    notes = list(_notes(accounts, lines, units, approvals))
    if chosen:
        groups = _groups_that_serve(session, chosen, periods.get(chosen.publisher_id))
        lines = [row for row in lines if row["mediation_group_id"] in groups]
        units = [row for row in units if row["app_id"] == chosen.app_id]
        approvals = [row for row in approvals if row["app_id"] == chosen.app_id]
        notes.append(f"The lines' figures are for all apps in the mediation groups that serve {chosen.label}.")

    return Waterfall(
        periods=list(periods.values()),
        weak_lines=_weak_lines(lines, names_account=len(accounts) > 1),
        line_types=_line_types(lines),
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
        WeakLine(**{name: row[name] for name in columns}, text=wording.weak_line(row, names_account=names_account))
        for row in weak
    ]


def _line_types(lines: list[Row]) -> list[LineType]:
    micros: Counter[tuple[str, str]] = Counter()
    impressions: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    for row in lines:
        key = (row["currency_code"], row["line_type"])
        micros[key] += row["estimated_earnings_micros"]
        impressions[key] += row["impressions"]
        totals[row["currency_code"]] += row["estimated_earnings_micros"]
    line_types = []
    for key in sorted(micros, key=lambda key: (key[0], -micros[key])):
        currency_code, line_type = key
        share = micros[key] / totals[currency_code] if totals[currency_code] else None
        ecpm = micros[key] / impressions[key] / 1000 if impressions[key] else None
        line_types.append(LineType(currency_code, line_type, micros[key], impressions[key], share, ecpm))
    return line_types


def _idle_ad_units(units: list[Row], apps: Mapping[str, App]) -> list[IdleAdUnit]:
    idle = []
    for row in units:
        if row["is_idle"]:
            app_name = apps[row["app_id"]].label if row["app_id"] in apps else row["app_id"]
            unit = (row["ad_unit_id"], row["ad_unit_name"], row["format"])
            idle.append(IdleAdUnit(row["publisher_id"], row["app_id"], app_name, *unit, wording.idle(row, app_name)))
    return sorted(idle, key=lambda unit: (unit.text, unit.ad_unit_id))


def _unapproved_apps(approvals: list[Row], apps: Mapping[str, App]) -> list[UnapprovedApp]:
    unapproved = []
    for row in approvals:
        app, state = apps[row["app_id"]], row["approval_state"]
        if state in wording.APPROVAL_STATES:
            text = f"{app.label}: {wording.APPROVAL_STATES[state]}"
            unapproved.append(UnapprovedApp(app.publisher_id, app.app_id, app.label, state, text))
    return sorted(unapproved, key=lambda app: app.text)
