"""Installs the project as its users do, far from the checkout.

It needs the package index, so `make install-test` names this file and `make test` passes it by. Versions are held to
the lock, but only what pyproject.toml declares is installed.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import uuid
import zipfile

import pytest

from fixed_clock import python_path
from integration_tests.packaging.samples import assert_synced, run, small_sandbox, write_samples
from integration_tests.services import ROOT

UV = ROOT / ".envs" / "uv" / "bin" / "uv"
LOCK = ROOT / "requirements" / "dev.txt"
PACKAGES = ("source_admob", "admob_sandbox", "admob_pipeline", "tap_admob")
# What may lie about in a checkout that is in use.
PRIVATE_FILES = (
    "secrets/config.json",
    "config.json",
    "production.json",
    "client_secret_1234.apps.googleusercontent.com.json",
    ".env",
    ".envs/dev/pyvenv.cfg",
    "venv/pyvenv.cfg",
    "admob.duckdb",
    "admob_pipeline/dbt/target/manifest.json",
    "admob_pipeline/dbt/logs/dbt.log",
)
PRIVATE_TEXT = uuid.uuid4().hex.encode()
TAP_THAT_NOTES_ITS_WAITS = """
import time
time.sleep = lambda seconds: print(seconds, file=open("waits", "a"))
from tap_admob.__main__ import main
main()
"""

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module", autouse=True)
def plain_environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", python_path())
        for name in ("VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="module")
def project_files():
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    return [name for name in listed if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def repository(project_files, tmp_path_factory):
    """The working tree as a repository of one commit, with private files lying in it."""
    folder = tmp_path_factory.mktemp("repository")
    for name in (*project_files, *PRIVATE_FILES):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name in project_files:
        shutil.copy(ROOT / name, folder / name)
    settings = ("user.name=Test", "user.email=test@example.com", "commit.gpgsign=false")
    git = ("git", *(part for setting in settings for part in ("-c", setting)))
    for arguments in (("init",), ("add", "."), ("commit", "--message", "Snapshot")):
        run(*git, *arguments, cwd=folder)
    for name in PRIVATE_FILES:
        (folder / name).write_bytes(PRIVATE_TEXT)
    return folder


@pytest.fixture(scope="module")
def distributions(repository, tmp_path_factory):
    """The wheel is built from the sdist, so it shows that the sdist is whole."""
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--python", sys.executable, "--out-dir", folder, cwd=repository)
    return folder


@pytest.fixture(scope="module")
def wheel(distributions):
    [path] = distributions.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def connector_only(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("environment"), wheel)


@pytest.fixture(scope="module")
def with_singer(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("environment"), f"{wheel}[singer]")


@pytest.fixture
def sandbox(tmp_path):
    with small_sandbox() as sandbox:
        write_samples(tmp_path, sandbox)
        yield sandbox


def install(environment, requirement):
    run(UV, "venv", "--python", sys.executable, environment)
    run(UV, "pip", "install", "--python", environment, "--constraint", LOCK, requirement)
    return environment


def read(environment, folder):
    return run(
        environment / "bin/source-admob", "read", "--config", "config.json", "--catalog", "catalog.json", cwd=folder
    )


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.is_dir() or path.lstat().st_mtime_ns for path in paths}


def test_the_wheel_has_every_file_of_the_packages_and_no_other(wheel, project_files):
    expected = {name for name in project_files if name.partition("/")[0] in PACKAGES} | {"source_admob/manifest.yaml"}
    assert {"admob_pipeline/dbt/dbt_project.yml", "admob_pipeline/dbt/profiles.yml"} < expected
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_sdist_holds_no_secrets_or_environments(distributions):
    [path] = distributions.glob("*.tar.gz")
    with tarfile.open(path) as archive:
        assert [
            item.name for item in archive if item.isfile() and PRIVATE_TEXT in archive.extractfile(item).read()
        ] == []


def test_the_images_dependencies_all_have_wheels_for_arm64(tmp_path):
    platform = ("--python-platform", "aarch64-manylinux_2_36", "--python-version", "3.11", "--only-binary", ":all:")
    run(UV, "pip", "install", *platform, "--no-deps", "--target", tmp_path, "-r", ROOT / "requirements/connector.txt")
    assert list(tmp_path.glob("msgspec/*aarch64*.so"))


def test_the_connector_reads_when_installed_from_the_wheel(connector_only, sandbox, tmp_path):
    assert_synced(read(connector_only, tmp_path), sandbox)


def test_the_connector_reads_when_pip_installs_it_from_git(repository, sandbox, tmp_path, tmp_path_factory):
    environment = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", environment)
    # pip still resolves the dependencies, but it would take most of a minute to unpack them.
    run(UV, "pip", "install", "--python", environment, "--requirement", ROOT / "requirements/connector.txt")
    run(environment / "bin/pip", "install", "--no-compile", "--constraint", LOCK, f"git+{repository.as_uri()}")
    assert_synced(read(environment, tmp_path), sandbox)


@pytest.mark.parametrize(("name", "extra"), [("admob", "pipeline"), ("tap-admob", "singer")])
def test_a_command_without_its_extra_says_how_to_install_it(connector_only, tmp_path, name, extra):
    result = subprocess.run([connector_only / "bin" / name, "--help"], capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 1
    assert "pip install" in result.stderr
    assert f"[{extra}]" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_tap_reads_with_the_singer_extra(with_singer, sandbox, tmp_path):
    output = run(with_singer / "bin/tap-admob", "--config", "config.json", cwd=tmp_path)
    records = [message for message in map(json.loads, output.splitlines()) if message["type"] == "RECORD"]
    micros = [record["record"]["estimated_earnings_micros"] for record in records if record["stream"] == "daily_totals"]
    assert sum(micros) == sum(sandbox.totals().values())


def test_retries_wait_when_the_sdks_backoff_has_overwritten_the_cdks(wheel, with_singer, sandbox, tmp_path):
    """Two packages install the module `backoff`, and whichever comes last stays."""
    run(UV, "pip", "install", "--python", with_singer, "--reinstall-package", "python-backoff", f"{wheel}[singer]")
    sandbox.respond(503, "", {"Retry-After": "600"})
    run(with_singer / "bin/python", "-c", TAP_THAT_NOTES_ITS_WAITS, "--config", "config.json", cwd=tmp_path)
    assert "601.0" in (tmp_path / "waits").read_text().split()  # The CDK adds a second.


def test_the_demo_works_with_the_pipeline_extra_and_writes_nothing_into_the_packages(wheel, tmp_path, tmp_path_factory):
    environment = install(tmp_path_factory.mktemp("environment"), f"{wheel}[pipeline]")
    before = snapshot(environment)
    run(environment / "bin/admob", "demo", cwd=tmp_path)  # It fails unless its totals equal the sandbox's.
    assert snapshot(environment) == before
    assert list(tmp_path.iterdir()) == [tmp_path / "admob-demo"]
    assert (tmp_path / "admob-demo" / "admob.duckdb").stat().st_size
    assert (tmp_path / "admob-demo" / "dashboard.html").stat().st_size
