"""Reads dbt's JSON log."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field


@dataclass
class BuildLog:
    built_models: int = 0
    passed_tests: int = 0
    errors: dict[str, str] = field(default_factory=dict)
    """dbt's message for each model or test that didn't succeed."""
    tests_with_rows: set[str] = field(default_factory=set)
    """Those of them that ran, and found rows that shouldn't be there."""
    other_errors: list[str] = field(default_factory=list)
    """What belongs to no model or test, such as a refused login or a crash."""


def read_log(lines: Iterable[str], on_start: Callable[[str], None]) -> BuildLog:
    """Reads to the log's end. `on_start` gets a line of progress as each model or test starts."""
    log = BuildLog()
    for line in lines:
        try:
            event = json.loads(line)
            name, data = event["info"]["name"], event["data"]
        except (ValueError, LookupError, TypeError):
            log.other_errors.append(line.strip())
            continue
        node = data.get("node_info", {})
        match name, node.get("node_status"):
            case "LogStartLine", _:
                verb = "Building" if node["resource_type"] == "model" else "Testing"
                on_start(f"{verb} {node['node_name']} ({data['index']} of {data['total']})")
            case "LogModelResult", "success":
                log.built_models += 1
            case "LogTestResult", "pass":
                log.passed_tests += 1
            case "LogTestResult", "fail":
                log.tests_with_rows.add(node["node_name"])
            case "RunResultError", _:
                log.errors.setdefault(node.get("node_name", "dbt"), _one_line(data["msg"]))
            case "MainEncounteredError", _:
                log.other_errors.append(_one_line(data["exc"]))
    return log


def _one_line(text: str) -> str:
    return " ".join(text.split())
