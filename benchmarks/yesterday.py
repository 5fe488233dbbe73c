"""Runs `source-admob`, of today's code or of release 0.2.0, with its clock a day behind."""

import gc
from datetime import datetime, timedelta, tzinfo
from importlib import import_module
from importlib.util import find_spec


class Clock(datetime):
    @classmethod
    def now(cls, tz: tzinfo | None = None) -> datetime:
        return datetime.now(tz) - timedelta(days=1)


gc.disable()  # As the command itself does while it imports.
module = "source_admob.sync" if find_spec("source_admob.sync") else "source_admob.components.sync"
import_module(module).datetime = Clock
import_module("source_admob.__main__").start()
