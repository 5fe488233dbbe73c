"""Python runs this file as it starts, since the tests put its folder on PYTHONPATH."""

import gc
import os
import sys
from pathlib import Path

# time-machine would import these if it could. They are slow, and another program's environment has its own.
NOT_NEEDED = ("pytest", "dateutil")


def follow_the_tests_clock() -> None:
    """Afterwards the process can import no more than it could before."""
    own_path = list(sys.path)
    sys.path += [str(Path(__file__).parents[2]), os.environ["FIXED_CLOCK_LIBRARIES"]]
    sys.modules.update(dict.fromkeys(NOT_NEEDED))
    try:
        from fixed_clock.clock import follow
    finally:
        sys.path[:] = own_path
        for name in NOT_NEEDED:
            del sys.modules[name]
    follow()


gc.set_threshold(50_000)  # As in the tests' own process. Collecting garbage less often saves dbt a fifth of its time.
follow_the_tests_clock()
