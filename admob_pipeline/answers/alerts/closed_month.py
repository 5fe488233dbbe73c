"""`closed_month_changed`: AdMob restated a month that was final."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from admob_pipeline.answers.alerts.finding import STANDING_DAYS, Finding
from admob_pipeline.common.money import exact
from admob_pipeline.marts.days import mart
from admob_pipeline.warehouse import MARTS_SCHEMA, Session


def changed_months(session: Session, now: datetime) -> Iterator[Finding]:
    if not session.columns(MARTS_SCHEMA, "admob__restatements"):
        return
    for row in session.query(
        "select publisher_id, date_month, currency_code, seen_at, sum(change_micros) as micros,"
        " count(distinct date_day) as days, min(date_day) as first_day, min(restatement_id) as id"
        f" from {mart('restatements')} where was_final and seen_at > %s"
        " group by publisher_id, date_month, currency_code, seen_at order by seen_at, publisher_id, date_month",
        now - timedelta(STANDING_DAYS),
    ):
        month = f"{row['date_month']:%Y-%m}"
        amount = f"{exact(int(row['micros'])).normalize():+,f}"
        days = row["first_day"] if row["days"] == 1 else f"{row['days']} days from {row['first_day']}"
        yield Finding(
            "closed_month_changed",
            f"{month} was final for {row['publisher_id']}, and AdMob has restated {days}: {amount}"
            f" {row['currency_code']} in all. `admob close {month}` lists the old and new figures.",
            f"closed_month_changed/{row['id']}",
        )
