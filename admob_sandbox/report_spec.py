"""Reads a report request, and refuses what AdMob refuses."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import Annotated, Any, Literal

import msgspec

from admob_sandbox.behaviour import Behaviour
from admob_sandbox.fields import AD_TYPE_CLASHES, EARNINGS_METRICS, REPORTS, VERSION_DIMENSIONS
from admob_sandbox.market import EXCHANGE_RATES
from admob_sandbox.messages import ApiError

MOST_ROWS = 100_000
MOST_CAMPAIGN_DAYS = 30
INCOMPATIBLE = "Requested metrics and dimensions are incompatible."


class Strict(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    pass


class Day(Strict):
    year: int
    month: int
    day: int

    def __post_init__(self) -> None:
        try:
            self.to_date()
        except OverflowError as error:
            raise ValueError("Not a date") from error

    def to_date(self) -> date:
        return date(self.year, self.month, self.day)


class DateRange(Strict):
    start_date: Day
    end_date: Day


class StringList(Strict):
    values: Annotated[list[str], msgspec.Meta(min_length=1)]


class Filter(Strict):
    dimension: str
    matches_any: StringList


class SortCondition(Strict):
    dimension: str | None = None
    metric: str | None = None
    order: Literal["ASCENDING", "DESCENDING"] = "ASCENDING"


class Localization(Strict, omit_defaults=True):
    currency_code: str | None = None
    language_code: str | None = None


class CommonSpec(Strict):
    date_range: DateRange
    metrics: Annotated[list[str], msgspec.Meta(min_length=1)]
    dimensions: list[str] = msgspec.field(default_factory=list)


class CampaignSpec(CommonSpec):
    language_code: str | None = None


class Spec(CommonSpec):
    dimension_filters: list[Filter] = msgspec.field(default_factory=list)
    sort_conditions: list[SortCondition] = msgspec.field(default_factory=list)
    localization_settings: Localization = msgspec.field(default_factory=Localization)
    max_report_rows: Annotated[int, msgspec.Meta(ge=1, le=MOST_ROWS)] = MOST_ROWS
    time_zone: Literal["America/Los_Angeles"] | None = None

    @property
    def named_dimensions(self) -> list[str]:
        return [*self.dimensions, *(condition.dimension for condition in self.dimension_filters)]


class Body(Strict):
    report_spec: Spec


class CampaignBody(Strict):
    report_spec: CampaignSpec


def requested_days(body: Any) -> tuple[date | None, date | None]:
    """A request's first and last day, even if something else in it is wrong."""
    try:
        days = msgspec.convert(body["reportSpec"]["dateRange"], DateRange)
    except (msgspec.ValidationError, KeyError, TypeError):
        return None, None
    return days.start_date.to_date(), days.end_date.to_date()


def read_spec(report: str, body: Any) -> Spec:
    try:
        if report == "campaign":
            campaign = msgspec.convert(body, CampaignBody).report_spec
            spec = Spec(campaign.date_range, campaign.metrics, campaign.dimensions)
        else:
            spec = msgspec.convert(body, Body).report_spec
    except msgspec.ValidationError as error:
        raise ApiError(400, f"Invalid JSON payload received. {error}") from error
    if "AD_UNIT" in spec.dimensions and "APP" not in spec.dimensions:
        spec.dimensions.append("APP")
    _check_fields(report, spec)
    days = (spec.date_range.end_date.to_date() - spec.date_range.start_date.to_date()).days + 1
    if days < 1:
        raise ApiError(400, "The start date must not be after the end date.")
    if report == "campaign" and days > MOST_CAMPAIGN_DAYS:
        raise ApiError(400, f"The date range must not be longer than {MOST_CAMPAIGN_DAYS} days.")
    currency_code = spec.localization_settings.currency_code
    if currency_code is not None and currency_code not in EXCHANGE_RATES:
        raise ApiError(400, f"Invalid currency code: {currency_code}")
    return spec


def check_behaviour(spec: Spec, behaviour: Behaviour, today: date) -> None:
    """Refuses what AdMob may or may not refuse, if the sandbox is set to."""
    has_version = any(name in VERSION_DIMENSIONS for name in spec.named_dimensions)
    has_earnings = any(name in EARNINGS_METRICS for name in spec.metrics)
    if has_version and has_earnings and not behaviour.has_earnings_by_version:
        raise ApiError(400, INCOMPATIBLE)
    if behaviour.refuses_future_days and spec.date_range.end_date.to_date() > today:
        raise ApiError(400, "The end date must not be in the future.")
    if spec.date_range.start_date.to_date() < behaviour.refuses_days_before:
        raise ApiError(400, "The start date is too far in the past.")


def _check_fields(report: str, spec: Spec) -> None:
    fields = REPORTS[report]
    _check_names("dimensions", spec.named_dimensions, [*fields.periods, *fields.dimensions])
    _check_names("metrics", spec.metrics, fields.metrics)
    for condition in spec.sort_conditions:
        if condition.dimension and condition.metric:
            raise ApiError(400, "A sort condition takes a dimension or a metric, not both.")
        allowed = spec.dimensions if condition.dimension else spec.metrics
        _check_names("sort_conditions", [condition.dimension or condition.metric], allowed)
    if any(len(set(names)) < len(names) for names in (spec.dimensions, spec.metrics)):
        raise ApiError(400, "A dimension or metric is requested twice.")
    has_clash = "AD_TYPE" in spec.named_dimensions and any(name in spec.metrics for name in AD_TYPE_CLASHES)
    if has_clash or sum(name in fields.periods for name in spec.dimensions) > 1:
        raise ApiError(400, INCOMPATIBLE)


def _check_names(field: str, names: Iterable[str | None], allowed: Collection[str]) -> None:
    for name in names:
        if name not in allowed:
            raise ApiError(400, f"Invalid value at 'report_spec.{field}' (TYPE_ENUM), \"{name}\"")
