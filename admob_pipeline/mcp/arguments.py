"""Each tool's arguments, named as its command's options. Their schemas are made from these types."""

from typing import Annotated

from msgspec import Meta, Struct, field

Day = Annotated[str, Meta(description="A day as YYYY-MM-DD.")]
Month = Annotated[str, Meta(description="The period, as a month: YYYY-MM.")]
LastDays = Annotated[int, Meta(description="The period, as so many days before today.")]
PublisherId = Annotated[str, Meta(description="Only this account, such as pub-1234567890123456.")]
AppName = Annotated[str, Meta(description="Only this app: its name, label or id, as the tool `accounts` lists them.")]
Names = str | list[str]


class Arguments(Struct, forbid_unknown_fields=True):
    pass


class PeriodArguments(Arguments):
    month: Month | None = None
    start: Day | None = field(default=None, name="from")
    end: Day | None = field(default=None, name="to")
    last: LastDays | None = None


class ReportArguments(PeriodArguments):
    by: Annotated[
        Names,
        Meta(description="What to split by, such as app, country, ad_unit, ad_source, account, date, week or month."),
    ] = ""
    metrics: Annotated[Names, Meta(description="By default: earnings, impressions, clicks and ecpm.")] = ""
    filters: Annotated[
        dict[str, Names], Meta(description='The values to keep, such as {"country": ["US", "CA"], "app": "Kites"}.')
    ] = field(default_factory=dict, name="filter")
    compare: Annotated[bool, Meta(description="Set each row beside the period before, with its change.")] = False
    sort: Annotated[str, Meta(description="A column, such as ecpm, or change:asc for the largest losses.")] | None = (
        None
    )
    currency: Annotated[str, Meta(description="A code, such as USD, to which AdMob converts earnings.")] | None = None
    report_type: Annotated[
        str, Meta(description="mediation (all revenue), network (the AdMob Network's part of it) or campaign.")
    ] = field(default="mediation", name="type")


class ExplainArguments(PeriodArguments):
    day: Annotated[str, Meta(description="A day as YYYY-MM-DD, or yesterday, in place of a period.")] | None = None
    against: Annotated[str, Meta(description="What to compare with: FIRST..LAST, or a month.")] | None = None
    account: PublisherId | None = None
    app: AppName | None = None


class DigestArguments(Arguments):
    day: Day | None = None


class WaterfallArguments(Arguments):
    account: PublisherId | None = None
    app: AppName | None = None


class StatusArguments(Arguments):
    drop_percent: (
        Annotated[float, Meta(ge=1, le=100, description="Alert when revenue is this far under its norm.")] | None
    ) = None
