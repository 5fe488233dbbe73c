"""What each package may import."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from integration_tests.services import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# Of the project's own code, and which extra it has.
ALLOWED = {
    # The image holds this package alone.
    "source_admob": ((), None),
    # It shares no code with the connector, so that it can disagree with it.
    "admob_sandbox": ((), None),
    # It reads sources only through the Airbyte protocol. `admob doctor` makes single requests, through the probe.
    "admob_pipeline": (
        ("source_admob.config", "source_admob.errors", "source_admob.probe", "admob_sandbox"),
        "pipeline",
    ),
    "tap_admob": (("source_admob",), "singer"),
}


def imports(folder):
    """Imports inside functions count too."""
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def plain(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_what_it_may_and_what_is_declared(package):
    ours, extra = ALLOWED[package]
    declared = set(map(plain, PROJECT["dependencies"] + PROJECT["optional-dependencies"].get(extra, [])))
    providers = packages_distributions()
    names = {name for name in imports(package) if not name.startswith((package, *ours))}
    others = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    assert others
    assert [name for name in others if not declared & set(map(plain, providers.get(name, [])))] == []


def test_the_config_and_admobs_rules_load_no_cdk():
    script = "import sys, source_admob.config, source_admob.reports.days; sys.exit('airbyte_cdk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_unit_tests_need_nothing_of_the_integration_tests():
    assert [name for name in imports("unit_tests") if name.startswith("integration_tests")] == []


def test_the_connector_imports_no_private_name():
    assert [name for name in imports("source_admob") if "._" in name] == []
