"""The commands' answers that don't depend on the period which the reader picks, in the page's form."""

from typing import Any

from admob_pipeline.answers.waterfall.findings import waterfall
from admob_pipeline.dashboard.series import day_number
from admob_pipeline.warehouse import Session


def read_findings(session: Session) -> dict[str, Any]:
    """What `admob waterfall` finds."""
    found = waterfall(session)
    return {
        "periods": [
            {"publisher_id": each.publisher_id, "start": day_number(each.first_day), "end": day_number(each.last_day)}
            for each in found.periods
        ],
        "line_types": [
            {
                "currency": each.currency_code,
                "line_type": each.line_type,
                "revenue": str(each.estimated_earnings_micros),
                "impressions": str(each.impressions),
            }
            for each in found.line_types
        ],
        "weak_lines": [{"publisher_id": line.publisher_id, "text": line.text} for line in found.weak_lines],
        "idle_ad_units": [
            {"publisher_id": unit.publisher_id, "app": unit.app_id, "text": unit.text} for unit in found.idle_ad_units
        ],
        "unapproved_apps": [
            {"publisher_id": app.publisher_id, "app": app.app_id, "text": app.text} for app in found.unapproved_apps
        ],
        "notes": found.notes,
    }
