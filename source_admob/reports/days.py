"""One sync of one account's report: asks for totals, reads the days that need it, and delivers those that changed."""

from collections.abc import Generator
from contextlib import closing
from datetime import date

from source_admob.codes import Code
from source_admob.errors import AdmobError, ConfigError
from source_admob.reports import currency, version1
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.delivery import Delivery, Packer
from source_admob.reports.due import due_days
from source_admob.reports.findings import Findings
from source_admob.reports.job import Job
from source_admob.reports.ledger import AccountLedger, Ledger, Status
from source_admob.reports.period import choose_period
from source_admob.reports.places import Places
from source_admob.reports.readings import DetailReader, Window
from source_admob.reports.receipts import Receipts
from source_admob.reports.rejected import RejectedRows
from source_admob.reports.tables import Table
from source_admob.reports.totals import Totals
from source_admob.reports.verdicts import Judge
from source_admob.summary import AccountSummary


class AccountReader:
    """Works from its own copy of the account's ledger. Changes to days reach the stream's ledger in deliveries."""

    def __init__(self, job: Job, ledger: Ledger, summary: AccountSummary) -> None:
        _refuse_another_definition(job, ledger)
        self._job, self._ledger, self._summary = job, ledger, summary
        self._account = _own_copy(job, ledger)
        self._period = choose_period(self._account, job.slices, job.today, job.config, summary)
        has_new_currency = self._account.currency_code not in (None, job.currency_code)
        if has_new_currency or (job.config["currency_code"] and not job.report.is_campaign):
            chosen = job.config["publisher_ids"]
            currency.warn_of_accounts_left_out(job.currency_code, chosen, ledger, job.stream, summary.summary)
        currency.change_to(job.currency_code, self._account, ledger)
        # Each day as it was before this sync.
        self._stored = {day: version1.unknown_day(ledger, day) for day in self._period.days} | self._account.days

        self._totals = Totals(job.fetch, job.report, job.row_cap)
        percent = job.config["max_total_difference_percent"]
        self._judge = Judge(job.report, self._period, self._totals, ledger, percent, job.salt)
        self._places = Places(job.report, job.account_columns, job.synced_at, job.transform)
        self._receipts = Receipts(job, self._totals)
        self._packer = Packer(self._stored, self._judge, self._places, self._receipts, summary.tally)
        self._findings = Findings(self._stored, self._judge, summary)
        self._rejected = RejectedRows()

    @property
    def first_day(self) -> date:
        return self._period.first

    def read(self) -> Generator[Delivery, None, None]:
        """Each delivery must be handed over before the next is asked for."""
        job = self._job
        self._totals.ask(self._period.days)
        self._receipts.ask_payments([day for day in self._period.days if day not in self._totals.failures])
        if lost := self._days_that_cant_be_converted():
            self._summary.fail(currency.refusal([self._stored[day] for day in lost], job.currency_code), lost)
            return
        self._ledger.put(job.publisher_id, self._account)

        failures = self._failures_of_totals()
        stored = {day: self._stored[day] for day in self._period.days if day not in failures}
        due = due_days(stored, self._judge, self._account.last_sync, job.small_lookback_rows)
        yield self._noted(self._confirmed([day for day in stored if day not in due]))

        detail = DetailReader(job, self._stored, self._account.last_sync, self._judge, self._places)
        with closing(detail.read(due)) as windows:
            for window in windows:
                if not self._account.cursor:  # Or after a kill, the next sync would take all history for its lookback.
                    self._ledger.advance(job.publisher_id, self._period.last, job.today)
                yield self._noted(self._judged(window))
        yield self._noted(self._removed())
        yield self._finish(self._failures_of_totals() | detail.failures)

    def _failures_of_totals(self) -> dict[date, AdmobError]:
        return self._receipts.failures | self._totals.failures

    def _days_that_cant_be_converted(self) -> list[date]:
        """Found before anything is sent. AdMob forgets its oldest days first, so those are tried until one has rows."""
        job, period = self._job, self._period
        to_convert = [
            day for day, entry in self._stored.items() if entry.other_currency and entry.status is not Status.REDEFINED
        ]
        lost = [day for day in to_convert if day not in period]
        old = {day for day in to_convert if day in period and period.is_old(day)}
        places = Places(job.report, job.account_columns, job.synced_at, transform=None)
        detail = DetailReader(job, self._stored, self._account.last_sync, self._judge, places)
        doubted: set[date] = set()  # These are read again, perhaps only after later days.
        with closing(detail.read(old - self._failures_of_totals().keys())) as windows:
            for window in windows:
                doubted = (doubted - window.readings.keys()) | set(window.doubted)
                empty = [day for day, reading in window.readings.items() if not reading.rows]
                lost += [day for day in empty if self._judge.has_expired(day, self._stored[day])]
                if len(empty) < len(window.readings) and not doubted:
                    break
        return lost

    def _confirmed(self, days: list[date]) -> Delivery:
        """Days whose totals are as stored get only their receipts."""
        delivery = Delivery()
        for day in days:
            self._packer.confirm(delivery, day, self._stored[day])
        return delivery

    def _judged(self, window: Window) -> Delivery:
        delivery = Delivery()
        self._packer.add_misdated(delivery, window.misdated)
        self._rejected.add_misdated(len(window.misdated))
        for day, reading in window.readings.items():
            verdict = self._judge.verdict(day, self._stored[day], reading)
            self._packer.add(delivery, day, verdict, reading)
            self._findings.note(day, verdict, reading)
            self._rejected.add_day(day, reading)
            self._summary.tally.add_day(day)
        return delivery

    def _removed(self) -> Delivery:
        """Tombstones for the emptied days, and for rows of an old definition that this sync doesn't read again."""
        redefined = [
            day for day, entry in self._stored.items() if entry.status is Status.REDEFINED and day not in self._period
        ]
        delivery = Delivery()
        for day in sorted([*self._findings.days_to_remove, *redefined]):
            self._packer.remove(delivery, day)
        return delivery

    def _noted(self, delivery: Delivery) -> Delivery:
        self._account.days |= delivery.after
        if delivery.records:
            self._ledger.definition = self._job.definition
        return delivery

    def _finish(self, failures: dict[date, AdmobError]) -> Delivery:
        job, account = self._job, self._account
        days = {day: entry for day, entry in account.days.items() if day in self._period}
        self._findings.fail_requests(failures, has_had_rows=any(entry.places for entry in account.days.values()))
        self._findings.warn_or_fail(days, job.currency_code)
        if unconverted := [day for day, entry in days.items() if entry.other_currency and day not in failures]:
            self._summary.fail(currency.refusal([days[day] for day in unconverted], job.currency_code), unconverted)
        if self._rejected.rows_read and self._places.absent_metrics:
            names = ", ".join(self._places.absent_metrics).upper()
            self._summary.warn(Code.METRIC_ABSENT, f"AdMob left {names} out of every row, so that column is null.")
        if job.report.filters and self._totals.are_all_empty and not (self._rejected.rows_read or failures):
            self._summary.warn(
                Code.NO_MATCHING_ROWS, "No row matches the filters. Their values must be spelled as in reports."
            )

        if all(day < self._period.lookback_first for day in failures):
            # A day that is read only now and then stays due if its request failed.
            last_sync = account.last_sync if failures and account.last_sync else job.today
            self._ledger.advance(job.publisher_id, self._period.last, last_sync)
        if not failures and not any(entry.is_open for entry in days.values()):
            self._ledger.end_refresh(job.publisher_id)
        bad_days = self._rejected.warn_or_fail(days, self._summary)
        return Delivery(after={day: days[day].opened() for day in bad_days})


def _refuse_another_definition(job: Job, ledger: Ledger) -> None:
    """Some destinations would keep the old values of a column that was dropped."""
    if ledger.definition not in (None, job.definition):
        raise ConfigError(
            "The report's definition has changed, and old and new rows would mix. Give the changed report a new name. "
            f"To keep the name, run `admob sync --refresh` if you use that. Otherwise, {START_AFRESH}",
            Code.REPORT_REDEFINED,
        )


def _own_copy(job: Job, ledger: Ledger) -> AccountLedger:
    if saved := ledger.accounts.get(job.publisher_id):
        return saved.copy()
    account = AccountLedger(start_date=job.today)
    if table := Table.of(job.stream, job.config["tables"]):
        table.correct(job.publisher_id, account)
        if table.refresh:
            account.refresh_from = min(account.days, default=None)
    return account
