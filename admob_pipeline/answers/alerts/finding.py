"""What every alert about revenue consists of."""

from dataclasses import dataclass

REVENUE_CODES = ("revenue_drop", "ad_source_drop", "rate_change", "slow_decline", "closed_month_changed")
STANDING_DAYS = 3  # How long an alert stands after the last day that raised it.


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    key: str  # The same for as long as it is the same news, so that it can be posted once.
    is_urgent: bool = True  # Only an urgent one makes `admob status` fail.
