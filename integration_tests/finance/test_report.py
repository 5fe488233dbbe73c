"""`admob report` and `admob_pipeline.report`, through the real connector, against the sandbox's own totals."""

import csv
import io
import json
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from random import Random

import openpyxl
import pyarrow.parquet as pq
import pytest

import admob_pipeline
from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.report.options import Options
from admob_pipeline.answers.report.output import writer_for
from admob_sandbox import Account, Fault
from integration_tests.finance.support import ADMOB_NETWORK, UNITY, on_terminal
from integration_tests.pipeline.running import admob, run_connector_here, still_sandbox

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("connector_here")]

NAMES = ["=SUM(A1)", "<r>&</r>", '@a,"b"\n[red]é\x1b[2J', "007", "Game\r=1+1"]
SMALL = {"rows_per_day": 30, "history_days": 70}
ACCOUNTS = [
    Account("pub-1000000000000001", apps=5, app_names=NAMES, **SMALL),
    Account("pub-2000000000000002", "Pacific/Kiritimati", apps=2, **SMALL),
    Account("pub-3000000000000003", "Pacific/Pago_Pago", "JPY", apps=2, **SMALL),
]
COLUMNS = {
    "APP": "app_id",
    "COUNTRY": "country",
    "FORMAT": "format",
    "PLATFORM": "platform",
    "AD_UNIT": "ad_unit_id",
    "AD_SOURCE": "ad_source_id",
}
PERIODS = {
    "date": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: f"{day:%Y-%m}",
}


@pytest.fixture(scope="module")
def sandbox():
    with still_sandbox(*ACCOUNTS) as sandbox:
        yield sandbox


@pytest.fixture
def config(sandbox, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(sandbox.config(retry_attempts=0)))
    yield tmp_path / "config.json"
    sandbox.clear_faults()


def expected(sandbox, report, metric, by, others, countries, first, last, currency):
    """Sums by the answer's key. AdMob converts each account's day by itself."""
    sums = Counter()
    for account in sandbox.accounts:
        asked = ["DATE", *by, *(["COUNTRY"] if countries and "COUNTRY" not in by else [])]
        for key, amount in sandbox.totals(report, asked, metric, account.publisher_id, first, last, currency).items():
            row = dict(zip(asked, key, strict=True))
            if not countries or row["COUNTRY"] in countries:
                rest = (PERIODS[name](row["DATE"]) if name in PERIODS else account.publisher_id for name in others)
                sums[*map(row.get, by), *rest, currency or account.currency_code] += amount
    return sums


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.full) for seed in (0, 3))])
def test_a_random_question_equals_the_sandbox(sandbox, seed):
    random = Random(seed)
    report = ["mediation", "mediation", "network"][seed % 3]
    by = random.sample(list(COLUMNS)[: 6 if report == "mediation" else 5], seed % 4)
    others = [*[[], ["date"], ["week"], ["month"]][(seed + 1) % 4], *random.choice([[], ["publisher_id"]])]
    currency, countries = [(None, []), ("EUR", []), (None, ["US", "DE"])][(seed + seed // 3) % 3]
    first = sandbox.today() - timedelta(random.randint(25, 60))
    last = first + timedelta(random.randint(7, 20))
    rows = admob_pipeline.report(
        sandbox.config(start_date="2020-01-01", end_date="2020-01-02"),
        by=[*by, *others],
        metrics="earnings,impressions,requests,ecpm,ctr,clicks",
        filters={"country": countries} if countries else None,
        start=first,
        end=str(last),
        currency=currency,
        type=report,
    ).to_pylist()
    found = {tuple(row[COLUMNS.get(name, name)] for name in [*by, *others, "currency_code"]): row for row in rows}
    assert len(found) == len(rows) > 0
    for column in ("estimated_earnings_micros", "impressions", "clicks", "ad_requests"):
        metric = column.removesuffix("_micros").upper()
        totals = expected(sandbox, report, metric, by, others, countries, first, last, currency)
        assert {key: row[column] for key, row in found.items()} == dict(totals)
    for row in rows:
        micros, impressions = row["estimated_earnings_micros"], row["impressions"]
        ecpm = row["observed_ecpm_micros" if report == "mediation" else "impression_rpm_micros"]
        assert row["estimated_earnings"] == Decimal(micros) / 10**6
        assert ecpm == (round(Fraction(1000 * micros, impressions)) if impressions else None)
        assert row["impression_ctr"] == (row["clicks"] / impressions if impressions else None)


@pytest.mark.full
def test_a_period_past_the_row_cap_is_whole(tmp_path):
    with still_sandbox(Account(rows_per_day=110_000, history_days=3)) as sandbox:
        day, by = sandbox.today() - timedelta(2), ("AD_UNIT", "COUNTRY", "AD_SOURCE_INSTANCE")
        table = admob_pipeline.report(sandbox.config(), by=by, metrics="earnings", start=day, end=day)
        totals = sandbox.totals(by=by, start=day, end=day)
    keys = zip(*(table[name].to_pylist() for name in ("ad_unit_id", "country", "ad_source_instance_id")), strict=True)
    assert table.num_rows > 100_000
    assert dict(zip(keys, table["estimated_earnings_micros"].to_pylist(), strict=True)) == totals


def test_a_pipe_gets_csv_and_the_last_days_are_each_accounts_own(sandbox, config):
    outcome = admob("report", "--config", config, "--by", "account,date", "--by", "app", "--last", 2)
    rows = list(csv.DictReader(io.StringIO(outcome.stdout, newline="")))
    assert list(rows[0])[:6] == ["publisher_id", "date", "app_id", "app_name", "currency_code", "estimated_earnings"]
    assert {(row["publisher_id"], row["date"]) for row in rows} == {
        (each.publisher_id, str(sandbox.today(each.publisher_id) - timedelta(ago)))
        for each in ACCOUNTS
        for ago in (1, 2)
    }
    assert {"'=SUM(A1)", f"'{NAMES[2]}", "Game\r=1+1"} < {row["app_name"] for row in rows}


@pytest.mark.full
def test_the_campaign_report_goes_to_a_file(sandbox, config, tmp_path):
    day, path = sandbox.today() - timedelta(5), tmp_path / "new" / "campaigns.JSON"
    options = ("--type", "campaign", "--by", "campaign", "--metrics", "cost,average_cpi", "--to", day, "--last", 1)
    assert (
        admob(
            "report", "--config", config, *options, "--filter", "account=pub-1000000000000001", "--output", path
        ).returncode
        == 0
    )
    found = {
        (row["campaign_id"], row["campaign_name"]): row["estimated_cost_micros"] for row in json.loads(path.read_text())
    }
    assert found == sandbox.totals("campaign", ("CAMPAIGN_ID", "CAMPAIGN_NAME"), "ESTIMATED_COST", start=day, end=day)


@pytest.fixture(scope="module")
def answer(sandbox):
    with pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        return ask(sandbox.config(), Options(by="app,ad_source", metrics="earnings,requests,impressions", last=3))


def test_names_stay_text_and_money_stays_exact_in_every_kind_of_file(answer, tmp_path):
    for kind in ("csv", "json", "parquet", "xlsx"):
        writer_for(tmp_path / f"a.{kind}")(answer)
    rows = answer.table.to_pylist()
    assert set(NAMES) < {row["app_name"] for row in rows}
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == rows
    assert json.loads((tmp_path / "a.json").read_text(), parse_float=Decimal) == rows
    with (tmp_path / "a.csv").open(newline="") as file:
        for row, written in zip(rows, csv.DictReader(file), strict=True):
            assert written["app_name"] == "'" * (row["app_name"][0] in "=@") + row["app_name"]
            assert Decimal(written["estimated_earnings"]) == row["estimated_earnings"]
    header, *lines = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    for row, line in zip(rows, lines, strict=True):
        cells = {title.value: cell for title, cell in zip(header, line, strict=True)}
        for name in ("app_name", "ad_source_id"):
            assert (cells[name].data_type, openpyxl.utils.escape.unescape(cells[name].value)) == ("s", row[name])
        assert cells["estimated_earnings"].value == float(row["estimated_earnings"])


def test_a_terminal_gets_a_total_for_each_currency_without_overlapping_requests(answer):
    text = on_terminal(answer)
    rows = [row for row in answer.table.to_pylist() if row["currency_code"] == "JPY"]
    yen, dollars = (line.split() for line in text.splitlines() if line.startswith("Total"))
    assert yen == [
        "Total",
        "JPY",
        *(f"{sum(row[name] for row in rows):,.0f}" for name in ("estimated_earnings", "impressions")),
    ]
    assert dollars[1] == "USD"
    assert '@a,"b"\\n[red]é\\x1b[2J' in text


def test_one_account_that_fails_leaves_no_partial_answer(sandbox, config, tmp_path):
    sandbox.inject(Fault.CUT_JSON, times=None, when=lambda r: r.kind == "mediation" and "pub-2" in r.path)
    (tmp_path / "a.csv").write_text("earlier")
    outcome = admob("report", "--config", config, "--last", 1, "--output", tmp_path / "a.csv")
    assert (outcome.returncode, "pub-2000000000000002" in outcome.stderr) == (1, True)
    assert (tmp_path / "a.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--by", "contry"], "Did you mean COUNTRY?"),
        (["--filter", "country"], "needs a dimension and values"),
        (["--filter", "date=2026-01-01"], "Choose the period with"),
        (
            ["--filter", f"ad_source={UNITY}", "--filter", f"ad_source={ADMOB_NETWORK}", "--metrics", "match_rate"],
            "same requests",
        ),
        (["--metrics", "ad_load_latency"], "can't be summed"),
        (["--type", "campaign", "--currency", "EUR"], "can't convert"),
        (["--month", "2026-13"], "is not a month"),
        (["--from", "03/04/2026"], "is not a day"),
        (["--from", "2026-03-04", "--to", "2026-03-01"], "before it begins"),
        (["--month", "2026-03", "--last", "3"], "neither --from nor --month"),
        (["--last", "0"], "--last takes 1 to"),
        (["--output", "report.xls"], "must end in"),
        (["--from", "2199-01-01"], "in the future"),
        (["--against", "2199"], "--against begins on 2199-01-01"),
        (["--against", "last-week"], "is not a period"),
        (["--filter", "quarter=2026-Q4"], "Choose the period with"),
        (["--sort", "country"], "is no column of this answer"),
        (["--sort", "change"], "is no column of this answer"),
        (["--sort", "earnings:up"], ":asc or :desc"),
        (["--filter", "app=Kites", "--metrics", "earning"], "is unknown"),
        (["--filter", "app=Kites", "--type", "campaign"], "APP belongs to"),
    ],
)
def test_a_question_that_has_no_right_answer_is_refused_before_admob_is_asked(sandbox, config, options, cause):
    sandbox.requests.clear()
    outcome = admob("report", "--config", config, *options)
    assert (outcome.returncode, cause in outcome.stderr, sandbox.requests) == (1, True, [])


def test_the_config_is_never_overwritten(config):
    assert "holds your login" in admob("report", "--config", config, "--output", config).stderr
