"""The program of dbt's process: it gets ready, then reads one request from its input and runs it.

Getting ready is half of a routine build, and needs no database, so it can be done while a sync is loading.
It prints lines of JSON, which `build.py` reads. It imports nothing of ours, so that it starts quickly.
"""

import gc
import json
import os
import sys
from typing import Any


def main() -> None:
    gc.set_threshold(100_000)  # Collecting garbage less often saves dbt a fifth of its time, for a few megabytes.
    from dbt.cli.main import dbtRunner

    # It leaves the parsed project where the build looks for it. If it fails, so does the build, which says why.
    dbtRunner().invoke(["parse", "--log-level", "none"])
    request = json.load(sys.stdin)
    os.environ.update(request["variables"])
    run(request["arguments"])


def run(arguments: list[str]) -> None:
    """Prints a line as each model or test starts, and then one with dbt's results."""
    from dbt.cli.main import dbtRunner

    outcome: Any = dbtRunner(callbacks=[_print_start]).invoke([*arguments, "--log-level", "none"])
    results = [
        {"name": each.node.name, "kind": each.node.resource_type, "status": each.status, "message": each.message}
        for each in outcome.result or []
    ]
    _print({"outcome": {"results": results, "error": str(outcome.exception) if outcome.exception else None}})


def _print_start(event: Any) -> None:
    if event.info.name == "LogStartLine":
        node = event.data.node_info
        verb = "Building" if node.resource_type == "model" else "Testing"
        _print({"started": f"{verb} {node.node_name} ({event.data.index} of {event.data.total})"})


def _print(message: dict[str, Any]) -> None:
    sys.stdout.write(f"{json.dumps(message)}\n")  # In one write, since dbt's threads call this at once.
    sys.stdout.flush()


if __name__ == "__main__":
    main()
