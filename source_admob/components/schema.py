"""A report stream's schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from airbyte_cdk.sources.declarative.schema import SchemaLoader

from source_admob.config.custom_reports import report_of
from source_admob.reports.schema import columns


@dataclass
class ReportSchema(SchemaLoader):
    """Derives the columns from the report's fields, which for a custom report no YAML can list beforehand."""

    config: dict[str, Any]
    parameters: Mapping[str, Any]

    def get_json_schema(self) -> Mapping[str, Any]:
        return {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "type": "object",
            "description": self.parameters.get("about", f"A custom {self.parameters['report_type']} report."),
            "additionalProperties": True,
            "x-suggested": self.parameters.get("suggested", True),
            "properties": columns(report_of(self.parameters, self.config["custom_reports"])),
        }
