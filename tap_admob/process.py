"""Runs the tap as a process: Singer messages alone on stdout, masked logs on stderr, and an honest exit code."""

import logging
import os
import sys
from typing import Any

from source_admob.config import mask
from source_admob.errors import explained
from source_admob.process import prepare_process
from tap_admob.tap import TapAdmob


def run() -> None:
    prepare_process()
    # Buffered even under PYTHONUNBUFFERED, where a write to a full pipe may be cut short.
    sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    root = logging.getLogger()
    root.handlers.clear()  # Importing the CDK added one that writes Airbyte messages to stdout.
    logging.setLogRecordFactory(_masked_record)
    command = TapAdmob.cli  # This sets up the SDK's logging, at the level that the user or Meltano asked for.
    # Only the connector may log at DEBUG: the CDK and its libraries would print headers and bodies.
    logging.getLogger("source_admob").setLevel(root.level)
    root.setLevel(max(root.level, logging.INFO))
    try:
        command(prog_name=TapAdmob.name)
    except Exception as error:  # noqa: BLE001
        TapAdmob.logger.error("%s", explained(error))
        os._exit(1)  # Whatever stdout still buffers is what it just refused.


def _masked_record(*arguments: Any, **options: Any) -> logging.LogRecord:
    """Masks a record as it is made, since Meltano and users bring handlers and formatters of their own."""
    record = logging.LogRecord(*arguments, **options)
    record.msg = record.message = mask(logging.Formatter().format(record))
    record.args = record.exc_info = record.exc_text = record.stack_info = None
    return record
