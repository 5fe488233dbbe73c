"""The month, accounts and apps that are being closed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from admob_pipeline.common.periods import Period
from admob_pipeline.marts.apps import App
from admob_pipeline.marts.days import Days, placeholders
from admob_pipeline.warehouse import Session

Row = dict[str, Any]


@dataclass(frozen=True)
class Scope:
    session: Session
    month: Period
    days: Mapping[str, Days]  # Those of the month, by account.
    apps: list[App]  # Empty for all.

    def query(self, select: str, day_column: str, ending: str = "", *, all_apps: bool = False) -> list[Row]:
        """`select`, with a where clause for the month, accounts and apps, and then `ending`."""
        condition = f"{day_column} between %s and %s and publisher_id in ({placeholders(self.days)})"
        app_ids = [] if all_apps else [app.app_id for app in self.apps]
        if app_ids:
            condition += f" and app_id in ({placeholders(app_ids)})"
        values = (self.month.first, self.month.last, *self.days, *app_ids)
        return self.session.query(f"{select} where {condition} {ending}", *values)
