"""Runs a Python command with its clock set: at_moment.py 2026-06-15T20:00Z SCRIPT ARGUMENTS."""

import runpy
import sys
from datetime import datetime

import time_machine

_, moment, *sys.argv = sys.argv
with time_machine.travel(datetime.fromisoformat(moment)):
    runpy.run_path(sys.argv[0], run_name="__main__")
