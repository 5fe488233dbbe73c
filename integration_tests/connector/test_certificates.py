"""HTTPS with a certificate from an unknown authority, as behind a company's proxy."""

import ssl

import pytest
import trustme

from integration_tests.connector.harness import ago, revenue

AUTHORITY = trustme.CA()


def signed_for(name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    AUTHORITY.issue_cert(name).configure_cert(context)
    return context


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """The path that REQUESTS_CA_BUNDLE names. No file is there yet."""
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    return tmp_path / "authority.pem"


def failure_without_retries(connector, config):
    result = connector.read(config, "daily_totals")
    (failure,) = result.summary["failures"]
    assert (result.code, failure["failure_type"]) == (1, "config_error")
    assert (result.summary["failed_requests"], result.summary["retries"], connector.waits) == (1, 0, [])
    return failure["cause"]


@pytest.mark.parametrize("address", ["token_url", "api_url"])
def test_a_certificate_that_cant_be_verified_is_not_retried(connector, sandbox, serve, address):
    behind_proxy = serve(tls=signed_for("127.0.0.1"))
    cause = failure_without_retries(connector, sandbox.config(**{address: behind_proxy.config()[address]}))
    assert "(unable to get local issuer certificate)" in cause
    assert "set REQUESTS_CA_BUNDLE" in cause
    assert behind_proxy.requests == []


@pytest.mark.full
def test_the_advice_works_but_not_for_another_hosts_certificate(connector, serve, bundle):
    AUTHORITY.cert_pem.write_to_path(bundle)
    sandbox = serve(tls=signed_for("127.0.0.1"))
    result = connector.read(sandbox.config(initial_sync_days=1), "daily_totals")
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(1)))
    assert "mismatch" in failure_without_retries(connector, serve(tls=signed_for("other.test")).config())


@pytest.mark.full
def test_a_bundle_that_is_missing_or_holds_no_certificate_is_named(connector, serve, bundle):
    config = serve(tls=signed_for("127.0.0.1")).config()
    assert "REQUESTS_CA_BUNDLE must be" in failure_without_retries(connector, config)
    bundle.write_text("Not a certificate")
    assert "REQUESTS_CA_BUNDLE must be" in failure_without_retries(connector, config)
