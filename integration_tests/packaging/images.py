"""Builds an image, and runs programs in it on this machine's network, with Docker or else with buildah."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from fixed_clock import at, machine_time
from integration_tests.packaging.samples import run
from integration_tests.services import ROOT


class Image:
    def __init__(self, name, dockerfile):
        script = [ROOT / "scripts" / "build-image.sh", name, dockerfile]
        self.name, self.engine = name, subprocess.check_output(script, stderr=sys.stderr, text=True).strip()
        if self.engine == "docker":
            self.settings = json.loads(run("docker", "image", "inspect", name))[0]["Config"]
        else:
            self.settings = json.loads(run("buildah", "inspect", "--type", "image", name))["OCIv1"]["config"]

    @contextmanager
    def command(self, program, *arguments, options=()):
        """The command line that runs the program in a new container. `options` are those that both engines take."""
        if self.engine == "docker":
            yield ["docker", "run", "--rm", "--network=host", *options, "--entrypoint", program, self.name, *arguments]
            return
        container = run("buildah", "from", "--pull-never", self.name).strip()
        try:
            yield ["buildah", "run", "--isolation=chroot", *options, container, "--", program, *arguments]
        finally:
            run("buildah", "rm", container)

    def execute(self, program, *arguments, options=()):
        with self.command(program, *arguments, options=options) as command:
            return run(*command)


@pytest.fixture(scope="module", autouse=True)
def machines_clock():
    """A container has the machine's clock, so the sandbox that it talks to must have it too."""
    with at(machine_time()):
        yield
