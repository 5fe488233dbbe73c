"""Builds the connector's image and runs it against the sandbox. `make image-test` names this file."""

import re

import pytest

from integration_tests.packaging.images import Image, machines_clock  # noqa: F401
from integration_tests.packaging.samples import assert_synced, messages, sample, small_sandbox, write_samples
from integration_tests.services import ROOT

PYTHON = "/opt/connector/bin/python"
CONFIG = ("--config", "/secrets/config.json")
READ = ("read", *CONFIG, "--catalog", "/secrets/catalog.json")

pytestmark = pytest.mark.timeout(3600)


class ConnectorImage(Image):
    """With a folder mounted read-only at /secrets."""

    def __init__(self, folder):
        super().__init__("source-admob:test", "Dockerfile")
        self.folder = folder

    def execute(self, program, *arguments, options=()):
        return super().execute(program, *arguments, options=("--volume", f"{self.folder}:/secrets:ro", *options))

    def connector(self, *arguments, options=()):
        return self.execute(*self.settings["Entrypoint"], *arguments, options=options)


@pytest.fixture(scope="module")
def sandbox():
    with small_sandbox(history_days=89) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def image(sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    write_samples(folder, sandbox)
    for path in (folder, *folder.iterdir()):
        path.chmod(0o755)  # The container's user is not the one who runs the tests.
    return ConnectorImage(folder)


def test_spec_asks_for_a_login(image):
    [spec] = messages(image.connector("spec"), "spec")
    assert spec["connectionSpecification"]["required"] == ["client_id", "client_secret", "refresh_token"]


def test_check_succeeds(image):
    assert messages(image.connector("check", *CONFIG), "connectionStatus") == [{"status": "SUCCEEDED"}]


def test_discover_finds_the_built_in_and_custom_streams(image):
    [catalog] = messages(image.connector("discover", *CONFIG), "catalog")
    expected = {entry["stream"]["name"] for entry in sample("configured_catalog")["streams"]}
    expected |= {report["name"] for report in sample("sample_config")["custom_reports"]}
    assert expected < {stream["name"] for stream in catalog["streams"]}


def test_read_gives_the_sandboxs_revenue(image, sandbox):
    assert_synced(image.connector(*READ), sandbox)


def test_it_reads_when_launched_as_airbytes_platform_does(image, sandbox):
    """From another folder, in the background of `sh`, through AIRBYTE_ENTRYPOINT and into a named pipe."""
    script = f'cd /tmp; mkfifo out; (eval "$AIRBYTE_ENTRYPOINT {" ".join(READ)}" > out) & cat out; wait $!'
    assert_synced(image.execute("sh", "-c", script), sandbox)
    assert f"AIRBYTE_ENTRYPOINT={' '.join(image.settings['Entrypoint'])}" in image.settings["Env"]


def test_it_works_as_any_user_so_that_a_private_config_can_be_mounted(image):
    output = image.connector("check", *CONFIG, options=("--user", "4321:4321"))
    assert messages(output, "connectionStatus") == [{"status": "SUCCEEDED"}]


def test_it_runs_as_airbyte_who_can_write_only_at_home(image):
    assert image.settings["User"] == "1000:1000"  # Kubernetes can verify only a number as non-root.
    assert image.execute("id").startswith("uid=1000(airbyte) gid=1000(airbyte)")
    assert image.execute("find", "/airbyte", "-maxdepth", "0", "-user", "airbyte", "-writable").strip() == "/airbyte"
    assert image.execute("find", "/opt/connector", "-writable") == ""


def test_it_holds_the_connector_and_its_locked_dependencies_alone(image):
    listing = "import importlib.metadata as m; print(*(f'{d.name}=={d.version}' for d in m.distributions()))"
    installed = {
        re.sub(r"[-_.]+(?=.*==)", "-", pin).lower() for pin in image.execute(PYTHON, "-I", "-c", listing).split()
    }
    locked = {line.split()[0] for line in (ROOT / "requirements" / "connector.txt").read_text().splitlines()}
    assert [pin.partition("==")[0] for pin in installed - locked] == ["airbyte-source-admob"]
    ours = image.execute("find", "/opt", "/airbyte", "-iname", "*admob*", "-prune", "-printf", "%f\\n").split()
    assert sorted(name for name in ours if not name.endswith(".dist-info")) == ["source-admob", "source_admob"]


def test_its_modules_are_compiled_already(image):
    """Its user can't save bytecode, so every start would compile them again."""
    log = image.execute("sh", "-c", f"{PYTHON} -I -v -c 'import source_admob.run' 2>&1")
    loaded = re.findall(r"code object from '?(/opt/connector/[^'\n]+)", log)
    assert any("/source_admob/" in path for path in loaded)
    assert [path for path in loaded if not path.endswith(".pyc")] == []
