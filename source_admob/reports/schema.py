"""A report stream's columns, in the order in which records have them."""

from typing import Any

from source_admob.reports.fields import Kind
from source_admob.reports.report import Report

MOMENT = {"format": "date-time", "airbyte_type": "timestamp_with_timezone"}


def columns(report: Report) -> dict[str, dict[str, Any]]:
    result = {
        "id": _always("The primary key: a hash of the account, the day and day_row_number."),
        "publisher_id": _always("The AdMob account."),
        "currency_code": _always("The currency of the row's money, as an ISO 4217 code."),
        "reporting_time_zone": _optional("string", "The time zone of the row's day."),
    }
    for dimension in report.dimensions:
        result[dimension.column] = _optional("string", dimension.description)
        if dimension.label_column:
            result[dimension.label_column] = _optional("string", f"The name of {dimension.column}, when it was read.")
    result["date"] |= {
        "type": "string",
        "format": "date",
    }  # It is the cursor, which some destinations can't leave null.
    for metric in report.metrics:
        json_type = "integer" if metric.kind is Kind.COUNT else "number"
        result[metric.column] = _optional(json_type, metric.description) | {"x-metric": True}
        if metric.micros_column:
            description = f"{metric.column} in millionths of a currency unit. This is the exact one."
            result[metric.micros_column] = _optional("integer", description) | {"x-metric": True}
    return result | {
        "dimension_key": _optional("string", "A hash of the account and every dimension's value."),
        "validation_error": _optional("string", "What is wrong with the row, if it failed validation."),
        "raw_row": _optional("string", "The row as AdMob sent it, if it failed validation."),
        "day_row_number": _optional("integer", "The row's place in its account's day, from 1."),
        "day_row_count": _optional("integer", "On the last row of an account's day: how many rows the day has."),
        "is_remainder": _optional("boolean", "True on the row that holds the day's total less AdMob's own rows."),
        "synced_at": _always("When the sync that sent the row began.") | MOMENT,
        "_ab_cdc_deleted_at": _optional("string", "Set on a tombstone, which withdraws the row of this id.") | MOMENT,
    }


def _always(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


def _optional(json_type: str, description: str) -> dict[str, Any]:
    return {"type": ["null", json_type], "description": description}
