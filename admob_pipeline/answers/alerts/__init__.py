"""The one type of alert, and the alerts about revenue itself. Those about syncs are in `monitor`."""

from admob_pipeline.answers.alerts.alert import REVENUE_CODES, Alert
from admob_pipeline.answers.alerts.revenue_drop import unusual_days
from admob_pipeline.answers.alerts.standing import alerts_in, alerts_on, revenue_alerts, slow_declines
from admob_pipeline.answers.falls import DEFAULT_DROP_PERCENT

__all__ = [
    "DEFAULT_DROP_PERCENT",
    "REVENUE_CODES",
    "Alert",
    "alerts_in",
    "alerts_on",
    "revenue_alerts",
    "slow_declines",
    "unusual_days",
]
