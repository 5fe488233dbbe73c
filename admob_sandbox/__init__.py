"""A local AdMob API, for the demo and the tests."""

from admob_sandbox.account import Account, App
from admob_sandbox.behaviour import Behaviour
from admob_sandbox.faults import Fault
from admob_sandbox.messages import Request
from admob_sandbox.oauth import READONLY_SCOPE, REPORT_SCOPE
from admob_sandbox.sandbox import Sandbox

__all__ = ["READONLY_SCOPE", "REPORT_SCOPE", "Account", "App", "Behaviour", "Fault", "Request", "Sandbox"]
