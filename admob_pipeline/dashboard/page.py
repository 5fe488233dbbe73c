"""Puts the data, the styles and the scripts into the template."""

import base64
import gzip
import secrets
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from admob_pipeline.answers.alerts import REVENUE_CODES
from admob_pipeline.dashboard.modules import import_map
from admob_pipeline.monitor import Health
from admob_pipeline.monitor.facts import Run
from admob_pipeline.monitor.rules import FAILURE_ALERTS

ASSETS = Path(__file__).with_name("assets")
STYLES = ("page", "cards", "tables", "widths", "print")  # Each overrides those before it.


def render(marts: dict[str, Any], health: Health) -> str:
    data = msgspec.json.encode(marts | {"health": _shown_health(health)})
    template = jinja2.Template(_asset("page.html.jinja"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return template.render(
        # Base64 has no `<`, so no name can end the element that holds it.
        data=base64.b64encode(gzip.compress(data, compresslevel=4)).decode(),
        nonce=secrets.token_urlsafe(),
        style="".join(_asset(f"styles/{name}.css") for name in STYLES),
        licences=_asset("vendor/LICENSE.txt"),
        chart_library=_asset("vendor/chart.umd.min.js"),
        import_map=import_map(ASSETS / "scripts"),
    )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _shown_health(health: Health) -> dict[str, Any]:
    """The page is passed on, so it carries no more of the audit trail than it shows."""
    # The page lists failures by themselves. Airbyte records no runs in the warehouse, and that is no fault.
    left_out = FAILURE_ALERTS if health.runs else ("never_synced",)
    # Slow declines, which aren't urgent, have their own table and leave the top of the page calm.
    alerts = [alert for alert in health.alerts if alert.is_urgent and alert.code not in left_out]
    google_ads = [health.google_ads] if health.google_ads else []
    return {
        "checked_at": health.checked_at,
        "max_age_hours": health.max_age_hours,
        "failures": health.failures,
        "alerts": [{"message": alert.message, "is_about_revenue": alert.code in REVENUE_CODES} for alert in alerts],
        "freshness": [*health.freshness, *google_ads],
        "runs": [_shown_run(run) for run in health.runs],
        "reconciliation": health.reconciliation,
        "anomalies": health.anomalies,
        "rejected_rows": health.rejected_rows,
    }


def _shown_run(run: Run) -> dict[str, Any]:
    summary = run.summary or {}
    counts = {name: summary.get(name) for name in ("rows", "requests", "failed_requests")}
    return {"started_at": run.started_at, "status": run.status, "seconds": run.duration_seconds, **counts}
