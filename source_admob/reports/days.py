"""One sync of one account's report: asks for totals, reads the days that need it, and delivers those that changed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from typing import Any

from source_admob.errors import AdmobError, ConfigError, IgnoredError
from source_admob.reports import currency, version1
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.delivery import Delivery, Packer
from source_admob.reports.due import due_days
from source_admob.reports.findings import Findings
from source_admob.reports.ledger import AccountLedger, Ledger, Status
from source_admob.reports.memory import MemoryBudget
from source_admob.reports.period import Slices, choose_period
from source_admob.reports.places import Places, Reading
from source_admob.reports.readings import DetailReader, Window
from source_admob.reports.receipts import Payment, Receipts
from source_admob.reports.rejected import RejectedRows
from source_admob.reports.report import Fetch, Report, Row
from source_admob.reports.resume import definition_of
from source_admob.reports.splitting import DaySplitter
from source_admob.reports.tables import Table
from source_admob.reports.totals import Totals
from source_admob.reports.verdicts import Judge, Verdict
from source_admob.summary import AccountSummary


@dataclass(frozen=True, kw_only=True)
class Job:
    """What is to be read, and with what."""

    stream: str
    report: Report
    config: Mapping[str, Any]
    account_columns: Mapping[str, str]  # publisher_id, currency_code and reporting_time_zone.
    payment_currency: str | None  # Given if receipts say what each day earned in it.
    selected_columns: list[str]
    today: date
    synced_at: str
    slices: Slices
    row_cap: int
    small_lookback_rows: int
    fetch: Fetch
    transform: Callable[[Row], None] | None
    memory: MemoryBudget

    @property
    def publisher_id(self) -> str:
        return self.account_columns["publisher_id"]

    @property
    def currency_code(self) -> str:
        return self.account_columns["currency_code"]


class AccountReader:
    """Works from its own copy of the account's ledger. Changes to days reach the stream's ledger in deliveries."""

    def __init__(self, job: Job, ledger: Ledger, summary: AccountSummary) -> None:
        self._job, self._ledger, self._summary = job, ledger, summary
        self._definition = definition_of(job.stream, job.config)
        self._refuse_another_definition()
        self._account = self._own_copy_of_the_ledger()
        self._period = choose_period(self._account, job.slices, job.today, job.config, summary)
        currency.change_to(job.currency_code, self._account, ledger)
        # Each day as it was before this sync.
        self._stored = {day: version1.unknown_day(ledger, day) for day in self._period.days} | self._account.days

        self._totals = Totals(job.fetch, job.report, job.row_cap)
        self._payment = self._payment_for_receipts()
        percent = job.config["max_total_difference_percent"]
        self._judge = Judge(job.report, self._period, self._totals, ledger, percent, self._salt())
        self._places = Places(job.report, job.account_columns, job.synced_at, job.transform)
        receipts = Receipts(
            job.stream,
            job.publisher_id,
            job.currency_code,
            job.synced_at,
            job.report.has_earnings,
            self._totals,
            self._payment,
        )
        self._packer = Packer(self._stored, self._judge, self._places, receipts, summary.tally)
        self._findings = Findings(self._stored, self._judge, summary)
        self._rejected = RejectedRows()

    def read(self) -> Iterator[Delivery]:
        """Each delivery must be handed over before the next is asked for."""
        job, period = self._job, self._period
        self._ask_totals()
        if self._refuse_days_that_cant_be_converted():
            return
        self._ledger.put(job.publisher_id, self._account)

        failures = self._failed_totals()
        stored = {day: self._stored[day] for day in period.days if day not in failures}
        due = due_days(stored, self._judge, self._account.cursor, job.small_lookback_rows)
        yield self._kept(self._confirmed([day for day in stored if day not in due]))

        detail = self._detail_reader(self._places)
        for window in detail.read(due):
            yield self._kept(self._judged(window))
        yield self._kept(self._removed())
        yield self._kept(self._finish(self._failed_totals() | detail.failures))

    # Before anything is sent

    def _refuse_another_definition(self) -> None:
        """Some destinations would keep the old values of a column that was dropped."""
        if self._ledger.definition not in (None, self._definition):
            raise ConfigError(
                "The report's definition has changed, and old and new rows would mix. Give the changed report a new "
                f"name. To keep the name, run `admob sync --refresh` if you use that. Otherwise, {START_AFRESH}"
            )

    def _own_copy_of_the_ledger(self) -> AccountLedger:
        job = self._job
        if saved := self._ledger.accounts.get(job.publisher_id):
            return saved.copy()
        account = AccountLedger(start_date=job.today)
        if table := Table.of(job.stream, job.config["tables"]):
            table.square(job.publisher_id, account)
            if table.refresh:
                account.refresh_from = min(account.days, default=None)
        return account

    def _salt(self) -> bytes:
        """is_remainder is left out, so that a schema that gains it doesn't send all history again."""
        columns = sorted(set(self._job.selected_columns) - {"is_remainder"})
        return repr((columns, self._definition)).encode()

    def _payment_for_receipts(self) -> Payment | None:
        job = self._job
        if not job.payment_currency:
            return None
        if job.payment_currency == job.currency_code:
            return Payment(job.payment_currency, self._totals)
        return Payment(job.payment_currency, Totals(job.fetch, job.report, job.row_cap, in_account_currency=True))

    def _ask_totals(self) -> None:
        self._totals.ask(self._period.days)
        if self._payment and self._payment.totals is not self._totals:
            self._payment.totals.ask([day for day in self._period.days if day not in self._totals.failures])

    def _failed_totals(self) -> dict[date, AdmobError]:
        return (self._payment.totals.failures if self._payment else {}) | self._totals.failures

    def _detail_reader(self, places: Places) -> DetailReader:
        job = self._job
        return DetailReader(
            stored=self._stored,
            last_sync=self._account.cursor,
            judge=self._judge,
            places=places,
            splitter=DaySplitter(job.fetch, job.row_cap),
            memory=job.memory,
            row_cap=job.row_cap,
            step_days=job.slices.step_days,
        )

    def _refuse_days_that_cant_be_converted(self) -> bool:
        """AdMob forgets its oldest days first, so those are tried until one of them has rows."""
        job, period = self._job, self._period
        to_convert = [
            day for day, entry in self._stored.items() if entry.other_currency and entry.status is not Status.REDEFINED
        ]
        lost = [day for day in to_convert if day not in period]
        old = [day for day in to_convert if day in period and period.may_have_expired(day)]
        trial = self._detail_reader(Places(job.report, job.account_columns, job.synced_at, transform=None))
        with closing(trial.read(set(old) - self._failed_totals().keys())) as windows:
            for window in windows:
                empty = [day for day, reading in window.readings.items() if not reading.rows]
                lost += [day for day in empty if self._judge.has_expired(day, self._stored[day])]
                if len(empty) < len(window.readings) and not window.doubted:
                    break
        if lost:
            self._summary.fail(currency.refusal({day: self._stored[day] for day in lost}, job.currency_code), lost)
        return bool(lost)

    # Deliveries

    def _confirmed(self, days: list[date]) -> Delivery:
        delivery = Delivery()
        for day in days:
            self._packer.confirm(delivery, day, self._stored[day])
        return delivery

    def _judged(self, window: Window) -> Delivery:
        delivery = Delivery()
        self._packer.add_strays(delivery, window.strays)
        self._rejected.add_strays(len(window.strays))
        for day, reading in window.readings.items():
            verdict = self._judge.verdict(day, self._stored[day], reading)
            self._packer.add(delivery, day, verdict, reading)
            self._findings.note(day, verdict, reading)
            self._rejected.add_day(day, reading)
            self._summary.tally.add_day(day)
        # From here on, a first sync that is killed resumes, and doesn't take all its history for the lookback.
        shared = self._ledger.accounts[self._job.publisher_id]
        shared.cursor = shared.cursor or self._period.last
        return delivery

    def _removed(self) -> Delivery:
        """Tombstones for the emptied days, and for rows of an old definition that this sync doesn't read again."""
        redefined = [
            day for day, entry in self._stored.items() if entry.status is Status.REDEFINED and day not in self._period
        ]
        delivery = Delivery()
        for day in sorted([*self._findings.days_to_remove, *redefined]):
            self._packer.add(delivery, day, Verdict.WHOLE, Reading())
        return delivery

    def _kept(self, delivery: Delivery) -> Delivery:
        """Keeps the reader's own copy of the ledger up to date."""
        for day, entry in delivery.closed.items():
            if entry.raised_alarm and not self._stored[day].raised_alarm:
                self._findings.alarming.append(day)
        self._account.days |= delivery.closed
        if delivery.opened:
            self._ledger.definition = self._definition
        return delivery

    # The end

    def _finish(self, failures: dict[date, AdmobError]) -> Delivery:
        job, summary = self._job, self._summary
        days = {day: entry for day, entry in self._account.days.items() if day in self._period}
        self._report_failed_requests(failures)
        self._findings.report()
        summary.note_remainders(
            job.currency_code,
            {day: entry.remainder for day, entry in days.items() if entry.status is Status.DIFFERS and entry.remainder},
        )
        if unconverted := {day: entry for day, entry in days.items() if entry.other_currency and day not in failures}:
            summary.fail(currency.refusal(unconverted, job.currency_code), unconverted)
        if self._rejected.rows_read and self._places.absent_metrics:
            names = ", ".join(self._places.absent_metrics).upper()
            summary.warn(f"AdMob left {names} out of every row, so that column is null.")
        if job.report.filters and self._totals.are_all_empty and not (self._rejected.rows_read or failures):
            summary.warn("No row matches the filters. Their values must be spelled as in reports.")

        shared = self._ledger.accounts[job.publisher_id]
        if all(day < self._period.lookback_first for day in failures):
            shared.cursor = max(shared.cursor or date.min, self._period.last)
        if not failures and not any(entry.is_open for entry in days.values()):
            shared.refresh_from = None
        return Delivery(closed={day: days[day].opened() for day in self._rejected.report(days, summary)})

    def _report_failed_requests(self, failures: Mapping[date, AdmobError]) -> None:
        """A refusal that the manifest ignores means an empty report, unless the account is known to have rows."""
        has_rows = any(entry.places for entry in self._account.days.values())
        days_by_error: dict[AdmobError, list[date]] = defaultdict(list)
        for day, error in failures.items():
            days_by_error[error].append(day)
        for error, days in days_by_error.items():
            if not isinstance(error, IgnoredError):
                self._summary.fail(error, days)
            elif has_rows:
                self._summary.fail(ConfigError(f"{error} But this account has had rows in it, which were kept."), days)
            else:
                self._summary.warn(f"{error} The report is taken as empty.")
