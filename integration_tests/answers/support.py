"""Ways to ask for an answer about the cases."""

import json
from datetime import UTC, datetime

from admob_pipeline.answers.alerts import REVENUE_CODES, alerts_on
from admob_pipeline.answers.explain import Explainer
from fixed_clock import at
from integration_tests.answers.cases import day
from integration_tests.pipeline.running import admob


class Commands:
    """`admob` on one warehouse, always with these options."""

    def __init__(self, path, *options):
        self.path, self._options = path, options

    def run(self, *arguments):
        return admob(*arguments, *self._options, "--destination", self.path)

    def json(self, *arguments):
        outcome = self.run(*arguments, "--json")
        assert outcome.stdout, outcome.stderr
        return json.loads(outcome.stdout)


def standing(session, accounts, index, code=None):
    """When the day `index` is the last finished one."""
    accounts = accounts.split()
    found = alerts_on(Explainer(session, accounts), day(index), accounts)
    return [alert for alert in found if code in (None, alert.code)]


def status(commands, *options, now=datetime(2027, 1, 3, 13, tzinfo=UTC)):
    with at(now):
        return [alert for alert in commands.json("status", *options)["alerts"] if alert["code"] in REVENUE_CODES]
