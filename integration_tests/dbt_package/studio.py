"""A host project that installs the package, on one of the warehouses."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import yaml

from admob_pipeline.transform import PROJECT
from integration_tests.dbt_package.warehouses import SNOWFLAKE_STAYS_LOCAL, TARGET_SCHEMA

PREFIX = "AdMob_"


def git_package(folder):
    """The entry that docs/dbt-package.md gives, for a repository that holds today's files."""
    shutil.copytree(PROJECT, folder / "admob_pipeline" / "dbt", ignore=shutil.ignore_patterns("target", "logs"))
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message", "Release"], ["tag", "v1"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return {"git": folder.as_uri(), "revision": "v1", "subdirectory": "admob_pipeline/dbt"}


class Studio:
    def __init__(self, folder, warehouse, package, **variables):
        self.warehouse = warehouse
        self.folder = shutil.copytree(Path(__file__).with_name("host"), folder / "host")
        profile = warehouse.profile | {"schema": TARGET_SCHEMA}
        (self.folder / "profiles.yml").write_text(yaml.dump({"studio": {"target": "dev", "outputs": {"dev": profile}}}))
        (self.folder / "packages.yml").write_text(yaml.dump({"packages": [package]}))
        variables |= {"admob_raw_schema": "airbyte", "admob_stream_prefix": PREFIX}
        if warehouse.raw_database:
            variables |= dict.fromkeys(["admob_raw_database", "google_ads_raw_database"], warehouse.raw_database)
        with (self.folder / "dbt_project.yml").open("a") as project:
            project.write(yaml.dump({"vars": variables, "models": {"admob": warehouse.model_config or {}}}))
        self.dbt("deps")

    def dbt(self, *arguments, fails=False):
        """Its output."""
        options = ["--no-use-colors", "--log-format-file", "json"]
        environment = os.environ | SNOWFLAKE_STAYS_LOCAL
        done = self.warehouse.dbt(*arguments, *options, folder=self.folder, environment=environment)
        assert bool(done.returncode) == fails, done.stdout.rpartition("Finished running")[2] + done.stderr
        return done.stdout

    def artifact(self, name):
        return json.loads((self.folder / "target" / f"{name}.json").read_text())

    def statements(self):
        """All the SQL that dbt has sent."""
        events = map(json.loads, (self.folder / "logs" / "dbt.log").read_text().splitlines())
        return [event["data"]["sql"] for event in events if event["info"]["name"] == "SQLQuery"]
