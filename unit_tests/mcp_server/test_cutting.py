import json

from admob_pipeline.mcp.results import MAX_CHARACTERS, Freshness, result_of


def test_each_long_list_is_cut_wherever_it_is_and_short_ones_stay_whole():
    answer = {"alerts": ["one", "two"], "runs": ["x" * 9_000] * 10, "checks": {"mismatches": list(range(100_000))}}

    result = result_of(answer, Freshness.of([]))

    runs, mismatches = result["answer"]["runs"], result["answer"]["checks"]["mismatches"]
    assert [(cut["path"], cut["shown"], cut["total"]) for cut in result["cut"]] == [
        ("runs", len(runs), 10),
        ("checks.mismatches", len(mismatches), 100_000),
    ]
    assert runs
    assert mismatches[:3] == [0, 1, 2]
    assert result["answer"]["alerts"] == ["one", "two"]
    assert len(json.dumps(result["answer"], separators=(",", ":"))) <= MAX_CHARACTERS


def test_an_item_too_long_to_show_is_still_counted():
    result = result_of({"rows": ["x" * MAX_CHARACTERS]}, Freshness.of([]))
    assert (result["answer"], result["cut"][0]["total"]) == ({"rows": []}, 1)
