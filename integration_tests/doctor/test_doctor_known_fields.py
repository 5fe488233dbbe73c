"""What `admob doctor` takes for known is what Google's discovery document says."""

import re

import pytest

from admob_pipeline.doctor.replies import LIST_ITEMS, REPORT_PARTS, VALUE_KEYS, WARNING_TYPES
from integration_tests.sandbox.discovery import document

SCHEMAS = document("v1beta")["schemas"]


def documented(schema, spell=str):
    """Each field, with the fields of the object or objects that it holds."""
    fields = {}
    for name, field in SCHEMAS[schema]["properties"].items():
        inner = field.get("items", field).get("$ref")
        fields[spell(name)] = documented(inner, spell) if inner else None
    return fields


def snake_case(name):
    return re.sub("([A-Z])", r"_\1", name).lower()


@pytest.mark.parametrize("stream", LIST_ITEMS)
def test_the_fields_of_each_list(stream):
    schema = stream.title().replace("_", "").removesuffix("s")
    assert LIST_ITEMS[stream] == documented(schema, snake_case)


def test_the_parts_of_a_report():
    header = documented("ReportHeader") | {"dateRange": None}
    assert dict(REPORT_PARTS) == {"header": header, "footer": documented("ReportFooter")}
    assert set(VALUE_KEYS) == set(documented("ReportRowMetricValue"))
    assert {"TYPE_UNSPECIFIED", *WARNING_TYPES} == set(SCHEMAS["ReportWarning"]["properties"]["type"]["enum"])
