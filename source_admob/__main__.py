"""Starts the `source-admob` command."""

import sys
from importlib.metadata import version

from source_admob.process import importing_the_cdk


def start() -> None:
    if sys.argv[1:] == ["--version"]:
        print(f"source-admob {version('airbyte-source-admob')}")
        return
    with importing_the_cdk():
        from source_admob.run import run
    run()


if __name__ == "__main__":
    start()
