"""The tools. Each calls the function behind its command, and its docstring is what the assistant is told of it.

A tool's signature is its schemas. Arguments are named as the command's options.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from admob_pipeline.answers.close.closing import close_period
from admob_pipeline.answers.close.figures import Close
from admob_pipeline.answers.digest import Digest
from admob_pipeline.answers.explain import Explanation, explain_revenue
from admob_pipeline.answers.report.answer import Answer
from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.report.options import Option, given, takes_options
from admob_pipeline.answers.waterfall import WATERFALL_MARTS, Waterfall, waterfall
from admob_pipeline.common.periods import parse_months
from admob_pipeline.marts import open_marts
from admob_pipeline.marts.accounts import AccountsAndApps, accounts_and_apps, read_accounts
from admob_pipeline.mcp.results import Freshness, Result
from admob_pipeline.monitor import Health, check_health, read_digest
from admob_pipeline.warehouse import Warehouse

Tool = Callable[..., Result[Any]]

# An argument's schema leaves out that it can be None, since some clients take only one type for each.
Unset = SkipJsonSchema[None]
Text = str | Unset
Account = Annotated[Text, Field(description="Only this account, such as pub-1234567890123456.")]
App = Annotated[Text, Field(description="Only this app: its name, label or id, as the tool `accounts` lists them.")]
Day = Annotated[Text, Field(description="A day as YYYY-MM-DD, or yesterday. By default, the last finished day.")]
MONTHS = "A month, a quarter or a year: 2026-11, 2026-Q4 or 2026."


def _as_argument(option: Option) -> Any:
    containers: dict[type, Any] = {list: list[str], dict: dict[str, list[str]]}
    kind = containers.get(option.kind, option.kind)
    return Annotated[kind | Unset, Field(validation_alias=option.name, description=option.help)]


@dataclass(frozen=True)
class Tools:
    """Neither the config nor the warehouse is opened until a tool needs it, and neither stays open."""

    config: Path
    warehouse: Warehouse

    def all(self) -> list[Tool]:
        return [self.report, self.explain, self.digest, self.waterfall, self.close, self.status, self.accounts]

    @takes_options(_as_argument)
    def report(self, **options: Any) -> Result[Answer]:
        """Asks AdMob now for earnings and traffic, split and filtered as you choose; by default for the last 30 days.

        The rows of one answer never overlap: within a currency, their earnings, impressions and clicks add up to
        `totals`, which always counts every row. eCPM and rates never add up or average, and a total that is null
        doesn't add up either. A row named Unattributed is AdMob's total less its rows, and can be negative. The
        mediation report includes the network report, so never add the two.
        """
        freshness = Freshness.of([datetime.now(UTC)])
        return Result(answer=ask(self.config, given(options)), freshness=freshness)

    def explain(
        self,
        day: Day = None,
        month: Annotated[Text, Field(description=f"The period, in place of a day. {MONTHS}")] = None,
        start: Annotated[
            Text, Field(validation_alias="from", description="The period's first day, as YYYY-MM-DD.")
        ] = None,
        end: Annotated[
            Text, Field(validation_alias="to", description="Its last day. By default, the last finished one.")
        ] = None,
        last: Annotated[int | Unset, Field(description="The period, as the last so many finished days.")] = None,
        against: Annotated[
            Text, Field(description="Compare with last-year, a day, a month, a quarter, a year, or FIRST..LAST.")
        ] = None,
        account: Account = None,
        app: App = None,
    ) -> Result[Explanation]:
        """Says why revenue changed, from the warehouse: a day against its weekday's norm, or a period against another.

        A month, a quarter or a year is by default compared with the one before. Within a currency, the causes and
        `rest_micros` add up to the change. Where `totals` is empty nothing could be compared, and `notes` says why.
        """
        freshness = self._freshness_of_marts()
        answer = explain_revenue(
            self.warehouse, day, month=month, start=start, end=end, last=last, against=against, account=account, app=app
        )
        return Result(answer=answer, freshness=freshness)

    def digest(self, day: Day = None) -> Result[Digest]:
        """The morning's summary, from the warehouse: a day against its norm, the month so far, movers and alerts.

        The day is part of the month so far, so don't add them. The month's forecast is an estimate, to be quoted with
        its range. Either can be null.
        """
        freshness = self._freshness_of_marts()
        return Result(answer=read_digest(self.warehouse, day), freshness=freshness)

    def waterfall(self, account: Account = None, app: App = None) -> Result[Waterfall]:
        """Mediation lines that earn next to nothing, ad units with no requests, and apps that aren't approved.

        It reads the warehouse. Within a currency, the earnings of `line_types` add up to the period's. Requests don't
        add up over lines, since one request can reach several.
        """
        freshness = self._freshness_of_marts()
        with open_marts(self.warehouse, *WATERFALL_MARTS) as session:
            return Result(answer=waterfall(session, account=account, app=app), freshness=freshness)

    def close(
        self,
        month: Annotated[str, Field(description=MONTHS)],
        account: Annotated[list[str] | Unset, Field(description="Only these accounts, by id.")] = None,
        app: Annotated[list[str] | Unset, Field(description="Only these apps, by name, label or id.")] = None,
    ) -> Result[Close]:
        """A period's earnings as finance books them, from the warehouse, and whether they are final.

        Within a currency, `accounts`, `apps` and `networks` each add up to `totals`, so never add one list to another.
        Amounts are rounded month by month. Unless `is_final` is true they can still change, and `why_not_final` says
        why. It writes no workbook: `admob close` does.
        """
        period, freshness = parse_months(month), self._freshness_of_marts()
        return Result(answer=close_period(self.warehouse, period, account or (), app or ()), freshness=freshness)

    def status(
        self,
        drop_percent: Annotated[
            Annotated[float, Field(ge=1, le=100)] | Unset,
            Field(description="Alert when revenue is this far under its norm. By default, 30."),
        ] = None,
    ) -> Result[Health]:
        """Whether the warehouse can be trusted now: alerts, recent syncs, freshness, and agreement with AdMob's totals.

        It answers during a sync too. Unattributed amounts are already in all totals, and those of two streams are the
        same money, so add them to nothing.
        """
        health = check_health(self.warehouse, drop_percent)
        read_times = [row.synced_at for row in health.freshness if row.state != "not_synced"]
        return Result(answer=health, freshness=Freshness.of(read_times))

    def accounts(self) -> Result[AccountsAndApps]:
        """Lists the warehouse's AdMob accounts, with their currencies, time zones and stored days, and their apps.

        Apps can share a name, and each has a label of its own. Money adds up only over accounts of one currency.
        """
        freshness = self._freshness_of_marts()
        with open_marts(self.warehouse) as session:
            return Result(answer=accounts_and_apps(session), freshness=freshness)

    def _freshness_of_marts(self) -> Freshness:
        with open_marts(self.warehouse) as session:
            return Freshness.of([account.checked_at for account in read_accounts(session)])
