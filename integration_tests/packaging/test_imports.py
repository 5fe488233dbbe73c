"""What each package may import."""

import ast
import re
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions

import pytest

from integration_tests.services import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# Which of the project's own packages each may import is import-linter's to check.
EXTRAS = {"source_admob": None, "admob_sandbox": "pipeline", "admob_pipeline": "pipeline", "tap_admob": "singer"}
providers = cache(packages_distributions)


@cache
def imports(folder):
    """Imports inside functions count too."""
    names = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names


def plain(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


@pytest.mark.parametrize("package", EXTRAS)
def test_a_package_imports_only_libraries_that_are_declared(package):
    declared = set(map(plain, PROJECT["dependencies"] + PROJECT["optional-dependencies"].get(EXTRAS[package], [])))
    others = {name.partition(".")[0] for name in imports(package)} - sys.stdlib_module_names - EXTRAS.keys()
    assert others
    assert [name for name in others if not declared & set(map(plain, providers().get(name, [])))] == []


def test_the_config_admobs_rules_and_the_sandboxs_server_load_neither_the_cdk_nor_an_extra():
    script = """
import sys, source_admob.config, source_admob.reports.days, admob_sandbox
assert not sys.modules.keys() & {"airbyte_cdk", "duckdb", "numpy", "pyarrow"}
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_unit_tests_need_nothing_of_the_integration_tests():
    assert [name for name in imports("unit_tests") if name.startswith("integration_tests")] == []


def test_tests_and_benchmarks_dont_import_each_other():
    tests = ("unit_tests", "integration_tests", "fixed_clock")
    assert [name for folder in tests for name in imports(folder) if name.startswith("benchmarks")] == []
    assert [name for name in imports("benchmarks") if name.startswith(tests)] == []


def test_the_connector_imports_no_private_name():
    assert [name for name in imports("source_admob") if "._" in name] == []
