import json

from admob_pipeline.mcp.results import cut_to_fit


def test_each_long_list_is_cut_wherever_it_is_and_short_ones_stay_whole():
    answer = {"alerts": ["one", "two"], "runs": ["x" * 9_000] * 10, "checks": {"mismatches": list(range(100_000))}}
    result = {"cut": [], "answer": answer}

    cut_to_fit(result)

    runs, mismatches = answer["runs"], answer["checks"]["mismatches"]
    assert [(cut["path"], cut["shown"], cut["total"]) for cut in result["cut"]] == [
        ("runs", len(runs), 10),
        ("checks.mismatches", len(mismatches), 100_000),
    ]
    assert runs
    assert mismatches[:3] == [0, 1, 2]
    assert answer["alerts"] == ["one", "two"]
    assert len(json.dumps(result, separators=(",", ":"))) <= 40_000


def test_an_item_too_long_to_show_is_still_counted():
    result = {"cut": [], "answer": {"rows": ["x" * 40_000]}}
    cut_to_fit(result)
    assert (result["answer"], result["cut"][0]["total"]) == ({"rows": []}, 1)
