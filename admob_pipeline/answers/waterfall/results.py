"""What `admob waterfall` finds. These fields are its JSON, and each `text` is the sentence that it prints."""

from dataclasses import dataclass
from datetime import date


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
    """What all bidding lines earned, or all waterfall lines, or what is unattributed."""

    currency_code: str
    line_type: str
    estimated_earnings_micros: int
    impressions: int
    earnings_share: float | None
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
    idle_ad_units: list[IdleAdUnit]
    unapproved_apps: list[UnapprovedApp]
    notes: list[str]  # What couldn't be looked at, and why.
