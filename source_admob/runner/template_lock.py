"""Lets several threads render the manifest's templates at once."""

import threading
from functools import cache
from typing import Any

from airbyte_cdk.sources.declarative.interpolation.jinja import JinjaInterpolation


@cache
def lock_templates() -> None:
    """The CDK reads each rendered template with ast.literal_eval, so from now on only one thread does that at a time.

    Some releases of Python 3.11 raise SystemError if a garbage collection lets a second thread in while one is parsing.
    """
    lock, unlocked = threading.RLock(), JinjaInterpolation._literal_eval

    def locked(self: JinjaInterpolation, *arguments: Any) -> Any:
        with lock:
            return unlocked(self, *arguments)

    JinjaInterpolation._literal_eval = locked  # type: ignore[method-assign, assignment]
