"""Has Compose read deploy/compose.yaml, and runs each service's command in the pipeline's image.

It needs no Docker engine. The services run on this machine's loopback address, beside a real Postgres, so only their
addresses differ from the file's. `make image-test` names this file.
"""

import json
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests

from admob_pipeline.warehouse import Warehouse
from integration_tests.packaging.images import Image, machines_clock  # noqa: F401
from integration_tests.packaging.samples import small_sandbox
from integration_tests.pipeline.running import wait_for
from integration_tests.services import ROOT, postgres_server

PASSWORD = 'p@ss/w$rd: "100%"'
SYNC_SECONDS = 900

pytestmark = pytest.mark.timeout(3600)


def compose_program():
    """Docker's plug-in, or else the same program on its own."""
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run(["docker", "compose", "version"], check=True, capture_output=True)
        return ["docker", "compose"]
    assert shutil.which("docker-compose"), "Install Docker Compose 2.24 or later, such as conda-forge's docker-compose."
    return ["docker-compose"]


def compose_config(folder, settings, *options):
    """Runs `docker compose config` on a copy of the file, with a .env made from the example."""
    shutil.copy(ROOT / "deploy" / "compose.yaml", folder)
    added = "".join(f"{name}='{value}'\n" for name, value in settings.items())
    (folder / ".env").write_text((ROOT / "deploy" / ".env.example").read_text() + added)
    arguments = [*compose_program(), *options, "config", "--format", "json"]
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True)


def services_for(folder, settings, *options):
    done = compose_config(folder, {"ADMOB_POSTGRES_PASSWORD": PASSWORD, **settings}, *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.replace("$$", "$"))["services"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Stack:
    """Runs services as the file describes them, with a folder for each volume."""

    def __init__(self, image, folder, services, **environment):
        self.image, self.folder, self.services, self.environment = image, folder, services, environment

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def options(self, name):
        service, options = self.services[name], []
        for variable, value in service.get("environment", {}).items():
            options += ["--env", f"{variable}={self.environment.get(variable, value)}"]
        for volume in service["volumes"]:
            source = self.folder / volume["source"]
            source.mkdir(exist_ok=True)
            source.chmod(0o777)  # The container's user is not the one who runs the tests.
            options += ["--volume", f"{source}:{volume['target']}:{'ro' if volume.get('read_only') else 'rw'}"]
        return options

    @contextmanager
    def up(self, name):
        """At the end the service gets SIGTERM, as from `docker compose stop`."""
        service = self.services[name]
        words = [*(service["entrypoint"] or self.image.settings["Entrypoint"]), *service["command"]]
        with (
            self.image.command(*words, options=self.options(name)) as command,
            (self.folder / f"{name}.log").open("w") as log,
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as engine,
        ):
            try:
                yield
            finally:
                self._stop(engine, service["command"])

    def _stop(self, engine, arguments):
        if self.image.engine == "docker":
            engine.send_signal(signal.SIGTERM)
        for process in psutil.Process(engine.pid).children(recursive=True):
            with suppress(psutil.Error):  # buildah doesn't pass the signal on.
                if "python" in process.exe() and process.cmdline()[-len(arguments) :] == arguments:
                    process.terminate()
        engine.wait(timeout=60)

    def is_healthy(self, name):
        kind, *words = self.services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        with self.image.command(*words, options=self.options(name)) as command:
            return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

    def wait_for_syncs(self, name, count):
        wait_for(lambda: self.log(name).count("Next sync at") >= count or "Error" in self.log(name), SYNC_SECONDS)
        assert "Error" not in self.log(name)


@pytest.fixture(scope="module")
def image():
    return Image("admob-pipeline:test", "deploy/Dockerfile")


@pytest.fixture
def database(monkeypatch):
    """The URL, with no password in it, of a Postgres that asks for the one in .env."""
    with postgres_server() as server:
        url = f"postgresql://admob@{server.rpartition('@')[2]}/postgres"
        with Warehouse.parse(url).connect() as session:
            session.execute("alter role admob password %s", PASSWORD)
            Path(session.query("show hba_file")[0]["hba_file"]).write_text("host all all all scram-sha-256\n")
            session.execute("select pg_reload_conf()")
        monkeypatch.setenv("PGPASSWORD", PASSWORD)
        yield url


def page(address, path="/", **headers):
    return requests.get(f"http://{address}{path}", headers=headers, timeout=60)


def is_listening(address):
    with suppress(requests.ConnectionError):
        return page(address) is not None
    return False


def test_no_password_has_a_default(tmp_path):
    done = compose_config(tmp_path, {})
    assert done.returncode != 0
    assert "choose a password" in done.stderr


def test_up_starts_postgres_the_sync_and_the_dashboard_and_the_sandbox_only_when_asked(tmp_path):
    assert sorted(services_for(tmp_path, {})) == ["dashboard", "postgres", "sync"]


def test_every_port_is_on_loopback_and_each_secret_goes_only_where_it_is_needed(tmp_path):
    secrets = {"ADMOB_REFRESH_TOKEN": "1//the-token", "ADMOB_WEBHOOK_URL": "https://hooks.invalid/the-hook"}
    services = services_for(tmp_path, secrets, "--profile", "sandbox")

    def holders(secret):
        return sorted(name for name, service in services.items() if json.dumps(secret)[1:-1] in json.dumps(service))

    assert [port["host_ip"] for each in services.values() for port in each.get("ports", [])] == ["127.0.0.1"] * 3
    assert [holders(secret) for secret in secrets.values()] == [["sync"], ["sync"]]
    assert holders(PASSWORD) == ["postgres", "sandbox-postgres", "sandbox-sync", "sync"]


def test_the_image_runs_as_a_user_who_can_write_only_its_data(image):
    assert image.settings["User"] == "1000:1000"
    assert image.execute("find", "/opt", "/data", "-writable").split() == ["/data"]
    assert image.execute("find", "/opt", "-name", ".env*") == ""


def test_a_login_in_env_is_synced_again_and_again_and_each_sync_rewrites_the_page(image, database, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    with small_sandbox(history_days=8) as sandbox, ExitStack() as running:
        settings = sandbox.config(sync_frequency_hours=0.0001)
        services = services_for(tmp_path, {f"ADMOB_{key.upper()}": value for key, value in settings.items()})
        stack = Stack(image, tmp_path, services, ADMOB_DESTINATION=database, LISTEN=address)
        running.enter_context(stack.up("dashboard"))
        wait_for(lambda: is_listening(address))
        assert (page(address).status_code, stack.is_healthy("sync")) == (503, False)

        with stack.up("sync"):
            stack.wait_for_syncs("sync", 1)
            first = page(address)
            stack.wait_for_syncs("sync", 2)
            assert stack.is_healthy("sync")

        assert stack.log("sync").endswith("Stopped.\n")
        assert (first.status_code, first.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        assert first.content != page(address).content == (tmp_path / "page" / "dashboard.html").read_bytes()
        assert page(address, Host="rebound.invalid").status_code == 403
        assert [path.name for path in (tmp_path / "page").iterdir()] == ["dashboard.html"]
        revenue = "select sum(estimated_earnings_micros) as micros from admob_marts.admob__app_report"
        assert Warehouse.parse(database).query(revenue) == [{"micros": sum(sandbox.totals().values())}]


def test_the_sandbox_profile_runs_with_no_login(image, database, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    services = services_for(tmp_path, {}, "--profile", "sandbox")
    arguments = services["sandbox-api"]["command"]
    arguments[arguments.index("--port") + 1] = str(free_port())
    stack = Stack(image, tmp_path, services, ADMOB_DESTINATION=database, LISTEN=address)

    with stack.up("sandbox-api"), stack.up("sandbox-dashboard"):
        wait_for(lambda: stack.is_healthy("sandbox-api"))
        with stack.up("sandbox-sync"):
            stack.wait_for_syncs("sandbox-sync", 1)
            assert stack.is_healthy("sandbox-sync")
        assert page(address).status_code == 200
        assert page(address, "/sandbox.json").status_code == 404
