"""On a phone and on paper, what answers the question is in view and no figure is broken."""

import pytest

from admob_pipeline.dashboard import write_dashboard
from integration_tests.dashboard.studio import marts_with

STACKED = ("why", "month", "restatements", "close", "profit", "freshness", "anomalies")


@pytest.fixture
def rupiah_page(copy, tmp_path):
    """A month's revenue has ten digits."""
    for mart in marts_with(copy, "currency_code"):
        copy.execute(f"update {mart} set currency_code = 'IDR' where currency_code = 'USD'")
    for column in ("estimated_earnings_micros", "cost_micros"):
        for mart in marts_with(copy, column):
            copy.execute(f"update {mart} set {column} = {column} * 16500")
    write_dashboard(copy, tmp_path / "rupiah.html")
    return tmp_path / "rupiah.html"


def test_long_amounts_fit_on_a_desktop_a_phone_and_paper(reader, rupiah_page):
    reader.open(rupiah_page)
    assert len(reader.page.inner_text(".amount")) >= len("IDR 3,124,191,124")
    assert reader.cut_off("#summary data") == []
    reader.on_a_phone()
    assert reader.cut_off("#summary data") == []
    assert reader.cut_off("#close td data") == []
    assert reader.page.evaluate("document.documentElement.scrollWidth") == 360
    reader.on_paper()
    assert reader.cut_off(".card data") == []


def test_on_a_phone_amounts_and_reasons_are_in_view(dashboard):
    dashboard.on_a_phone()
    for section in STACKED:
        assert dashboard.cut_off(f"#{section} td") == []
        assert dashboard.page.locator(f"#{section} .scroll").evaluate("own => own.scrollWidth <= own.clientWidth")
    for section, title in (("why", "From eCPM"), ("restatements", "Change"), ("close", "Revenue"), ("profit", "Cost")):
        assert dashboard.cut_off(f"#{section} td[data-title='{title}'] data") == []
    assert dashboard.cut_off("#close .status") == []
    for section, title in (("apps", "Change"), ("countries", "Change"), ("campaigns", "Cost"), ("ads", "Cost")):
        assert dashboard.cut_off(f"#{section} td[data-title='{title}'] data") == []
