"""The real source's whole schemas drive the loader."""

import json
import sys
from datetime import date

import pytest

from admob_pipeline.google_ads import STREAMS, adapt_table
from admob_pipeline.load.loader import Job, load
from admob_pipeline.load.source import Source
from admob_pipeline.warehouse import GOOGLE_ADS_SCHEMA
from integration_tests.google_ads import real_source
from integration_tests.google_ads.support import ASSETS
from integration_tests.marts.raw import DATABASES, new_warehouse
from integration_tests.pipeline import scripted_source

pytestmark = pytest.mark.external


def full_record(stream):
    """A different value in every field."""
    record = {}
    for number, (name, field) in enumerate(real_source.fields(stream).items()):
        samples = {"string": name, "integer": 2**53 + number, "number": number + 1 / 3, "boolean": True}
        is_date = field.get("format") == "date"
        record[name] = "2025-03-01" if is_date else samples.get(real_source.json_type(field), [*ASSETS, name])
    return record


@pytest.mark.parametrize("kind", DATABASES)
def test_every_field_of_the_real_schemas_reaches_a_column_of_its_own(kind, request, tmp_path):
    warehouse = new_warehouse(kind, request)
    messages = []
    for name in STREAMS:
        # Twice, as after a cut connection.
        messages += [scripted_source.record(name, full_record(name))] * 2
        messages += [scripted_source.state({}, name), scripted_source.ended(name)]
    script = tmp_path / "script.json"
    script.write_text(json.dumps({"streams": list(real_source.catalog().values()), "messages": messages}))
    source = Source("Google Ads", [sys.executable, scripted_source.__file__, str(script)], {})

    result = load(Job(source, GOOGLE_ADS_SCHEMA, STREAMS, adapt_table=adapt_table), warehouse)

    assert result.failures == []
    for name in STREAMS:
        [row] = warehouse.query(f"select * from google_ads_raw.{name}")
        assert row.pop("_airbyte_extracted_at").year == 2023
        for (field, sent), (column, stored) in zip(full_record(name).items(), row.items(), strict=True):
            plain = field.replace(".", "_")
            assert column == plain or (kind == "postgres" and len(plain) > 63 and column[:50] == plain[:50])
            assert (json.loads(stored) if isinstance(sent, list) else stored) == (
                date.fromisoformat(sent) if field == "segments.date" else sent
            )
