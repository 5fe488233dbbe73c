"""The rows of `report_days`, each of which says what a report's table should hold for one day."""

from datetime import date

from source_admob.errors import AdmobError
from source_admob.reports.job import Job
from source_admob.reports.ledger import Day, Status
from source_admob.reports.report import Row
from source_admob.reports.totals import Totals

RECEIPTS_STREAM = "report_days"


class Receipts:
    def __init__(self, job: Job, totals: Totals) -> None:
        self._job = job
        self._totals = totals
        self._has_earnings = job.report.has_earnings
        self._payments = totals  # What each day earned in the currency that AdMob pays the account in.

    def ask_payments(self, days: list[date]) -> None:
        job = self._job
        if job.payment_currency not in (None, job.currency_code):
            self._payments = Totals(job.fetch, job.report, job.row_cap, in_account_currency=True)
            self._payments.ask(days)

    @property
    def failures(self) -> dict[date, AdmobError]:
        return self._payments.failures

    def of(self, day: date, entry: Day) -> Row:
        """For a day that isn't open."""
        job, total = self._job, self._totals.earnings(day)
        receipt: Row = {
            "stream": job.stream,
            "publisher_id": job.publisher_id,
            "date": str(day),
            "status": entry.status.value,
            "row_count": None,
            "estimated_earnings_micros": None,
            "remainder_micros": None,
            "currency_code": None,
            "total_earnings_micros": None,
            "account_currency_code": job.payment_currency,
            "account_earnings_micros": None,
            "checked_at": job.synced_at,
        }
        if entry.status is Status.EXPIRED:
            if self._has_earnings and self._totals.of(day):
                receipt["total_earnings_micros"] = total
            return receipt
        receipt |= {"row_count": entry.places, "currency_code": job.currency_code}
        if self._has_earnings:
            receipt["estimated_earnings_micros"] = total + entry.difference
            receipt["remainder_micros"] = entry.remainder
            receipt["total_earnings_micros"] = total
        # A day that earned something, and has no total in the account's currency, was left out of a false reply.
        if job.payment_currency and (self._payments.of(day) or not total):
            receipt["account_earnings_micros"] = self._payments.earnings(day)
        return receipt
