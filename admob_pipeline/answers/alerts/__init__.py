"""The alerts about revenue itself, as opposed to those about syncs, which are in `health`."""

from admob_pipeline.answers.alerts.finding import REVENUE_CODES, Finding
from admob_pipeline.answers.alerts.gathering import alerts_on, revenue_alerts
from admob_pipeline.answers.alerts.revenue_drop import DEFAULT_DROP_PERCENT, unusual_account_days
from admob_pipeline.answers.declines import Decline, slow_declines

__all__ = [
    "DEFAULT_DROP_PERCENT",
    "REVENUE_CODES",
    "Decline",
    "Finding",
    "alerts_on",
    "revenue_alerts",
    "slow_declines",
    "unusual_account_days",
]
