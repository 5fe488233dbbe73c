"""The warehouse's health, as `admob status`, the webhook and the dashboard all report it.

`runs` records each sync, `reading` gathers the `facts`, and `rules` judges them. `posts` chooses what is news, and
`webhook` sends it.
"""

from admob_pipeline.answers.alerts import Alert
from admob_pipeline.monitor.check import check_health, read_digest
from admob_pipeline.monitor.rules import Health

__all__ = ["Alert", "Health", "check_health", "read_digest"]
