"""Bidding against waterfall. What needs the lists of AdMob is in test_after_a_sync.py."""

import pytest

from admob_sandbox.studios import FORMATS, SOURCES
from integration_tests.answers.cases import earned


def test_bidding_is_compared_with_the_waterfall_within_each_format(account):
    """Only the AdMob Network bids. The last 28 settled days end on 31 December."""
    found = account("largest").json("waterfall")
    expected = {}
    for ad_format in FORMATS:
        for line_type, sources in (("bidding", SOURCES[:1]), ("waterfall", SOURCES[1:])):
            micros, shown = (
                sum(earned("largest", -28, -1, measure, format=ad_format, ad_source_id=each) for each in sources)
                for measure in ("estimated_earnings_micros", "impressions")
            )
            share = micros / earned("largest", -28, -1, format=ad_format)
            expected[ad_format, line_type] = pytest.approx((micros, share, micros / shown / 1000))
    figures = ("estimated_earnings_micros", "earnings_share", "ecpm")
    assert {(row["format"], row["line_type"]): tuple(map(row.get, figures)) for row in found["formats"]} == expected

    rows = [line.split() for line in account("largest").run("waterfall").stdout.splitlines()]
    micros, share, ecpm = expected["rewarded", "bidding"].expected
    assert ["Rewarded", "Bidding", f"${micros / 1e6:,.0f}", f"{share:.0%}", f"${ecpm:.2f}"] in rows
    assert [row[-1] for row in rows if row[0] == "All"] == ["-", "-"]


def test_the_types_of_line_add_up_to_the_total_when_rows_exceed_it(account):
    types = {row["line_type"]: row for row in account("exceeded").json("waterfall")["line_types"]}
    assert sum(row["estimated_earnings_micros"] for row in types.values()) == earned("exceeded", -21, 6)
    assert types["unattributed"]["estimated_earnings_micros"] == pytest.approx(-0.45 * earned("exceeded", -21, -1))
    assert types["unattributed"]["ecpm"] is None
