"""The tools. Each calls the function behind its command, and its docstring is what the assistant is told of it.

The types of a tool's argument and of its answer are its schemas.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import asdict

from admob_pipeline.answers.digest import Digest, make_digest
from admob_pipeline.answers.explain import Explanation, explain_revenue
from admob_pipeline.answers.report.answer import Answer
from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.waterfall.findings import waterfall
from admob_pipeline.answers.waterfall.results import Waterfall
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.accounts import AccountsAndApps, accounts_and_apps, read_accounts
from admob_pipeline.mcp.arguments import (
    Arguments,
    DigestArguments,
    ExplainArguments,
    ReportArguments,
    StatusArguments,
    WaterfallArguments,
)
from admob_pipeline.mcp.results import Freshness
from admob_pipeline.monitor import Health, check_health
from admob_pipeline.warehouse import Warehouse

NAMES = ("report", "explain", "digest", "waterfall", "status", "accounts")


@dataclass(frozen=True)
class Tools:
    """Neither the config nor the warehouse is opened until a tool needs it, and neither stays open."""

    config: Path
    warehouse: Warehouse

    def report(self, arguments: ReportArguments) -> tuple[Answer, Freshness]:
        """Asks AdMob now for earnings and traffic, split and filtered as you choose; by default for the last 30 days.

        The rows of one answer never overlap: within a currency, their earnings, impressions and clicks add up to
        `totals`, which always counts every row. eCPM and rates never add up or average, and a total that is null
        doesn't add up either. A row named Unattributed is money that AdMob has in its total and in no row. The
        mediation report includes the network report, so never add the two.
        """
        asked_at = datetime.now(UTC)
        return ask(self.config, **asdict(arguments)), Freshness.of([asked_at])

    def explain(self, arguments: ExplainArguments) -> tuple[Explanation, Freshness]:
        """Says why revenue changed, from the warehouse: a day against its weekday's norm, or a period against another.

        By default it takes the last finished day. Within a currency, the causes and `rest_micros` add up to
        the change. Where `totals` is empty nothing could be compared, and `notes` says why.
        """
        freshness = self._freshness_of_marts()
        return explain_revenue(self.warehouse, **asdict(arguments)), freshness

    def digest(self, arguments: DigestArguments) -> tuple[Digest, Freshness]:
        """The morning's summary, from the warehouse: a day against its norm, the month so far, movers and alerts.

        By default it takes the last finished day. That day is part of the month so far, so don't add them. The month's
        forecast is an estimate, to be quoted with its range.
        """
        freshness = self._freshness_of_marts()
        return make_digest(self.warehouse, arguments.day), freshness

    def waterfall(self, arguments: WaterfallArguments) -> tuple[Waterfall, Freshness]:
        """Mediation lines that earn next to nothing, ad units with no requests, and apps that aren't approved.

        It reads the warehouse. Within a currency, the earnings of `line_types` add up to the period's. Requests don't
        add up over lines, since one request can reach several.
        """
        freshness = self._freshness_of_marts()
        with self.warehouse.connect(read_only=True) as session:
            return waterfall(session, **asdict(arguments)), freshness

    def status(self, arguments: StatusArguments) -> tuple[Health, Freshness]:
        """Whether the warehouse can be trusted now: alerts, recent syncs, freshness, and agreement with AdMob's totals.

        It answers during a sync too. Unattributed amounts are already in all totals, and those of two streams are the
        same money, so add them to nothing.
        """
        health = check_health(self.warehouse, arguments.drop_percent)
        return health, Freshness.of([row.synced_at for row in health.freshness if row.state != "not_synced"])

    def accounts(self, arguments: Arguments) -> tuple[AccountsAndApps, Freshness]:
        """Lists the warehouse's AdMob accounts, with their currencies, time zones and stored days, and their apps.

        Apps can share a name, and each has a label of its own. Money adds up only over accounts of one currency.
        """
        freshness = self._freshness_of_marts()
        with self.warehouse.connect(read_only=True) as session:
            return accounts_and_apps(session), freshness

    def _freshness_of_marts(self) -> Freshness:
        """Refuses a warehouse that a sync has to itself: opening it between two steps could lock that sync out."""
        if not self.warehouse.is_readable_during_sync and self.warehouse.is_locked():
            raise AdmobError(f"A sync is writing to {self.warehouse}. Ask again when it has ended, as `status` shows.")
        with self.warehouse.connect(read_only=True) as session:
            return Freshness.of([account.checked_at for account in read_accounts(session)])
