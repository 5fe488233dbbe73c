"""For the tests of single streams: Google's addresses mocked strictly, and a read through the CDK's own entry point.

A mock answers only the exact request that it was given. Any other request fails the read.
"""

from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import parse_qsl

from airbyte_cdk.models import SyncMode
from airbyte_cdk.test.catalog_builder import CatalogBuilder
from airbyte_cdk.test.entrypoint_wrapper import read

from source_admob import SourceAdmob

API = "https://admob.googleapis.com"
PUBLISHER = "pub-1234567890123456"
ACCOUNT = f"accounts/{PUBLISHER}"
CREDENTIALS = {"client_id": "the-client-id", "client_secret": "the-client-secret", "refresh_token": "1//the-token"}
HEADERS = {"Authorization": "Bearer ya29.the-access-token", "Accept-Encoding": "gzip"}


class TheSyncsTime:
    """Equals a timestamp with a time zone that is from this test run."""

    earliest = datetime.now(UTC).replace(microsecond=0)

    def __eq__(self, text):
        return self.earliest <= datetime.fromisoformat(text) <= datetime.now(UTC)


SYNC_TIME = TheSyncsTime()


class MockedAdmob:
    """One login and its one account, which keeps its books in euros and Paris time."""

    def __init__(self, mock):
        self._mock = mock
        self._expected = []
        form = CREDENTIALS | {"grant_type": "refresh_token"}
        mock.post(
            "https://oauth2.googleapis.com/token",
            additional_matcher=lambda request: dict(parse_qsl(request.text)) == form,
            json={"access_token": "ya29.the-access-token", "expires_in": 3599, "token_type": "Bearer"},
        )
        account = {
            "name": ACCOUNT,
            "publisherId": PUBLISHER,
            "currencyCode": "EUR",
            "reportingTimeZone": "Europe/Paris",
        }
        self.get("v1/accounts?pageSize=1000", {"account": [account]})

    def get(self, path, reply, status=200):
        self._expect("GET", path, reply, status, body=None)

    def post(self, path, body, reply, status=200):
        self._expect("POST", path, reply, status, body)

    def read(self, *streams, sync_mode=SyncMode.full_refresh, **settings):
        """The output of a read that must succeed, and must make each request that was mocked."""
        catalog = CatalogBuilder()
        for stream in streams:
            catalog.with_stream(stream, sync_mode)
        output = read(SourceAdmob(), CREDENTIALS | settings, catalog.build())
        assert not output.errors, output.get_formatted_error_message()
        assert [request for request, matcher in self._expected if not matcher.called] == []
        return output

    def _expect(self, method, path, reply, status, body):
        address, _, query = path.partition("?")
        url = f"{API}/{address}?prettyPrint=false&{query}".removesuffix("&")

        def is_exact(request):
            return request.url == url and (request.json() if request.body else None) == body

        matcher = self._mock.register_uri(
            method, url, request_headers=HEADERS, additional_matcher=is_exact, json=reply, status_code=status
        )
        self._expected.append(((method, path, body), matcher))


def records(output, stream):
    """The CDK's entry point leaves null columns out of a record."""
    return [message.record.data for message in output.records if message.record.stream == stream]


def warnings(output):
    return [message.log.message for message in output.logs if message.log.level.value == "WARN"]


def hash_of(text):
    """How ids and dimension keys are made. Users store them, so the tests spell out what is hashed."""
    return sha256(text.encode()).hexdigest()[:32]
