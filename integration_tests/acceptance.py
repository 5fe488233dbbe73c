"""Runs Airbyte's standard tests, `airbyte-cdk connector test`, on the account that a config names.

    python -m integration_tests.acceptance secrets/config.json

The tests take the connector's name from its folder, and leave readable copies of the config in the temporary folder.
So they run in a copy named source-admob, inside a private folder that is removed afterwards.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from integration_tests.services import ROOT, command
from source_admob.config import AdmobError, read_config

CONNECTOR_FILES = ("manifest.yaml", "metadata.yaml", "acceptance-test-config.yml", "pyproject.toml")
INVALID_CONFIG = "integration_tests/invalid_config.json"
PYTEST_ARGUMENTS = (
    "-m=not image_tests",  # These build Airbyte's own Dockerfile and call its registry.
    "-W=error::airbyte_cdk.test.standard_tests._catalog_checks.DiscoveredCatalogWarning",
    "--tb=short",  # A longer traceback shows each function's arguments, the config among them.
    "--timeout=0",
)


@contextmanager
def connector_copy(config):
    """A folder named source-admob with the connector, this config, and the invalid config for the same server."""
    server = {key: config[key] for key in ("api_url", "token_url") if key in config}
    configs = {"secrets/config.json": config, INVALID_CONFIG: read_config(ROOT / INVALID_CONFIG) | server}
    with tempfile.TemporaryDirectory() as private_folder:
        copy = Path(private_folder, "source-admob")
        shutil.copytree(ROOT / "source_admob", copy / "source_admob")
        for name in CONNECTOR_FILES:
            shutil.copy(ROOT / name, copy)
        for name, content in configs.items():
            (copy / name).parent.mkdir()
            (copy / name).write_text(json.dumps(content))
        yield copy


def run_standard_tests(copy):
    """Returns the exit code."""
    options = [f"--pytest-arg={argument}" for argument in PYTEST_ARGUMENTS]
    environment = os.environ | {"TMPDIR": str(copy.parent), "DO_NOT_TRACK": "1"}
    return subprocess.run([command("airbyte-cdk"), "connector", "test", *options], cwd=copy, env=environment).returncode


def main(config_path):
    for number in (signal.SIGTERM, signal.SIGHUP):  # As after Ctrl-C, the copies of the config are removed.
        signal.signal(number, signal.default_int_handler)
    try:
        config = read_config(config_path)
    except AdmobError as error:
        sys.exit(str(error))
    with connector_copy(config) as copy:
        sys.exit(run_standard_tests(copy))


if __name__ == "__main__":
    main(sys.argv[1])
