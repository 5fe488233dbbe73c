"""The program of dbt's process: it gets ready, then reads one request from its input and runs it.

Getting ready is half of a routine build, and needs no database, so it can be done while a sync is loading.
"""

import gc
import json
import os
import sys


def main() -> None:
    gc.set_threshold(100_000)  # Collecting garbage less often saves dbt a fifth of its time, for a few megabytes.
    from dbt.cli.main import cli, dbtRunner

    # It leaves the parsed project where the build looks for it. If it fails, so does the build, which says why.
    dbtRunner().invoke(["parse", "--log-level", "none"])
    request = json.load(sys.stdin)
    os.environ.update(request["variables"])
    cli(request["arguments"])


if __name__ == "__main__":
    main()
