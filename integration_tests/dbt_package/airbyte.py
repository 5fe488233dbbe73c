"""What the connector and the Google Ads stand-in send, as the tables that an Airbyte destination makes of it."""

import json
from collections import defaultdict
from datetime import UTC, datetime

from integration_tests.connector.harness import Connector
from integration_tests.google_ads.support import read, stand_in, states

DEDUPED = {"apps", "daily_totals", "campaign", "keyword_view"}
ADMOB_STREAMS = ["apps", "ad_units", "mediation_groups", "daily_totals", "mediation_reports", "report_days"]
METADATA = {
    "_airbyte_raw_id": "string",
    "_airbyte_extracted_at": "date-time",
    "_airbyte_meta": "object",
    "_airbyte_generation_id": "integer",
}


def kind_of(field):
    types = [field["type"]] if isinstance(field["type"], str) else field["type"]
    [kind] = set(types) - {"null"}
    return field.get("format", kind) if kind == "string" else kind


class Connection:
    """Streams in `deduped` are in Append + Deduped mode, and the others in Append mode."""

    def __init__(self, catalog, deduped):
        self.columns = {
            stream["name"]: METADATA
            | {name.replace(".", "_"): kind_of(field) for name, field in stream["json_schema"]["properties"].items()}
            for stream in catalog
        }
        self.keys = {stream["name"]: stream["source_defined_primary_key"] for stream in catalog}
        self.deduped, self.rows, self.state, self.sync_id = deduped, defaultdict(dict), [], 0

    def load(self, messages):
        self.sync_id += 1
        self.state = list({state["stream"]["stream_descriptor"]["name"]: state for state in states(messages)}.values())
        for number, record in enumerate(message["record"] for message in messages if "record" in message):
            stream, data, raw_id = record["stream"], record["data"], f"{self.sync_id}-{number}"
            key = tuple(data[name] for [name] in self.keys[stream]) if stream in self.deduped else raw_id
            self.rows[stream][key] = {name.replace(".", "_"): value for name, value in data.items()} | {
                "_airbyte_raw_id": raw_id,
                "_airbyte_extracted_at": datetime.fromtimestamp(record["emitted_at"] / 1000, UTC).isoformat(),
                "_airbyte_meta": {"changes": [], "sync_id": self.sync_id},
                "_airbyte_generation_id": 0,
            }
            if stream in self.deduped and data.get("_ab_cdc_deleted_at"):
                del self.rows[stream][key]
        return {stream: (self.columns[stream], list(rows.values())) for stream, rows in self.rows.items()}


def admob_connection(folder, config):
    """A function that syncs, and gives each stream's columns and rows."""
    connector = Connector(folder)
    [catalog] = connector.process(connector.arguments("discover", config)).of("catalog")
    connection = Connection([stream for stream in catalog["streams"] if stream["name"] in ADMOB_STREAMS], DEDUPED)

    def sync():
        result = connector.process(connector.arguments("read", config, ADMOB_STREAMS, connection.state))
        assert result.code == 0, result.errors
        return connection.load(result.messages)

    return sync


def google_ads_connection(folder, config):
    _, [message] = stand_in("discover", folder, config=config)
    connection = Connection(message["catalog"]["streams"], DEDUPED)
    return lambda config: connection.load(read(folder, config, connection.columns, connection.state)[1])


def as_text(value):
    return json.dumps(value) if isinstance(value, list | dict) else str(value)
