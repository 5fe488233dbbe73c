"""Opens what releases 0.1.0 and 0.2.0 left in a warehouse. Their states are the connector's to upgrade."""

import json
from typing import Any

from admob_pipeline.load import columns
from admob_pipeline.load.tables import Table
from admob_pipeline.warehouse import Session, quote

# Release 0.1.0 made these in the raw schema, and they may still be there.
OLD_TABLES = ("_empty_days", "admob_accepted_differences")


def upgrade_rejected_rows(session: Session, table: Table) -> None:
    """In 0.1.0, a row with a rejected date was known by its error alone, and its metrics counted in a sum."""
    metrics = [quote(column.name) for column in table.columns if column.kind in columns.NUMERIC]
    changes = ", ".join(["dimension_key = id", *(f"{metric} = null" for metric in metrics)])
    session.execute(f"update {table.sql} set {changes} where substr(validation_error, 1, 4) = 'DATE'")


def old_definitions(eras_column: str) -> list[Any]:
    """The definitions that a custom report's rows had before a refresh, which both releases noted beside its state."""
    definitions = []
    for entry in json.loads(eras_column):
        if entry["definition"] and entry["definition"] not in definitions:
            definitions.append(entry["definition"])
    return definitions
