"""A stream as Airbyte's low-code tutorial writes one: the CDK's own retriever, requester and cursor."""

import json

PATH = "/rates"
RATES = [{"day": f"2026-06-0{number}", "rate": number / 4} for number in (1, 2, 3)]
STREAM = {
    "type": "DeclarativeStream",
    "name": "rates",
    "primary_key": "day",
    "retriever": {
        "type": "SimpleRetriever",
        "requester": {
            "type": "HttpRequester",
            "url": "{{ config.api_url }}" + PATH,
            "authenticator": "#/definitions/authenticator",
        },
        "record_selector": {"type": "RecordSelector", "extractor": {"type": "DpathExtractor", "field_path": []}},
    },
    "incremental_sync": {
        "type": "DatetimeBasedCursor",
        "cursor_field": "day",
        "datetime_format": "%Y-%m-%d",
        "start_datetime": "2026-06-01",
        "start_time_option": {"type": "RequestOption", "inject_into": "request_parameter", "field_name": "since"},
    },
    "schema_loader": {
        "type": "InlineSchemaLoader",
        "schema": {"type": "object", "properties": {"day": {"type": "string"}, "rate": {"type": "number"}}},
    },
}
FORMS = {"in place": STREAM, "by $ref": {"$ref": "#/definitions/rates"}, "by name": "#/definitions/rates"}


def add_to(manifest, form="in place"):
    manifest["definitions"]["rates"] = STREAM
    manifest["streams"].append(FORMS[form])


def serve(sandbox):
    for rate in RATES:

        def asks_from_here(request, day=rate["day"]):
            return request.path == PATH and request.query["since"] == day

        body = json.dumps([each for each in RATES if each["day"] >= rate["day"]])
        sandbox.respond(200, body, times=None, when=asks_from_here)
