"""Starts the `source-admob` command."""

import gc
import sys
from importlib.metadata import version


def start() -> None:
    if sys.argv[1:] == ["--version"]:
        print(f"source-admob {version('airbyte-source-admob')}")
        return
    # Collecting garbage among what the CDK imports would take a quarter of the start, and more at every later turn.
    gc.disable()
    from source_admob.run import run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    start()
