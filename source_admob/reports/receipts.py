"""The rows of `report_days`, each of which says what a report's table should hold for one day."""

from dataclasses import dataclass
from datetime import date

from source_admob.reports.ledger import Day, Status
from source_admob.reports.report import Row
from source_admob.reports.totals import Totals

RECEIPTS_STREAM = "report_days"


@dataclass(frozen=True)
class Payment:
    """What the days earned in the currency that AdMob pays the account in."""

    currency_code: str
    totals: Totals


@dataclass(frozen=True)
class Receipts:
    stream: str
    publisher_id: str
    currency_code: str
    checked_at: str
    has_earnings: bool
    totals: Totals
    payment: Payment | None

    def of(self, day: date, entry: Day) -> Row:
        """For a closed day."""
        total = self.totals.earnings(day)
        receipt: Row = {
            "stream": self.stream,
            "publisher_id": self.publisher_id,
            "date": str(day),
            "status": entry.status.value,
            "row_count": None,
            "estimated_earnings_micros": None,
            "remainder_micros": None,
            "currency_code": None,
            "total_earnings_micros": None,
            "account_currency_code": self.payment.currency_code if self.payment else None,
            "account_earnings_micros": None,
            "checked_at": self.checked_at,
        }
        if entry.status is Status.EXPIRED:
            if self.has_earnings and self.totals.of(day):
                receipt["total_earnings_micros"] = total
            return receipt
        receipt |= {"row_count": entry.places, "currency_code": self.currency_code}
        if self.has_earnings:
            receipt["estimated_earnings_micros"] = total + entry.difference
            receipt["remainder_micros"] = entry.remainder
            receipt["total_earnings_micros"] = total
        # A day that earned something, and has no total in the account's currency, was left out of a false reply.
        if self.payment and (self.payment.totals.of(day) or not total):
            receipt["account_earnings_micros"] = self.payment.totals.earnings(day)
        return receipt
