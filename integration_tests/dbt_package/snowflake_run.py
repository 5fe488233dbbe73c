"""Run by the Python that has Snowflake's driver: takes a login and statements as JSON, and prints their rows."""

import json
import sys

import snowflake.connector

login, statements = json.load(sys.stdin)
with snowflake.connector.connect(**login, session_parameters={"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False}) as link:
    json.dump([link.cursor().execute(statement).fetchall() for statement in statements], sys.stdout, default=str)
