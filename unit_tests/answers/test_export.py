"""The console's export, as it is saved and as spreadsheets and people save it again."""

from datetime import date
from decimal import Decimal

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.answers.verify import table
from admob_pipeline.answers.verify.export import Row, earnings_columns, read_export

ROWS = [Row(date(2026, 3, 2), "Café, the Game", Decimal("1204.50")), Row(date(2026, 3, 14), "Kites", Decimal(4))]
HEADER = "Date,App,Est. earnings (USD)"
LINES = '2026-03-02,"Café, the Game",1204.50\n2026-03-14,Kites,4.00\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "report.csv").write_bytes(text.encode(encoding))
        found = table.read_table(tmp_path / "report.csv")
        return read_export(found, earnings_columns(found)[0], ["Kites"], **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_and_line_ending_gives_the_same_rows(read, encoding, ending):
    assert read(f"{HEADER}\n{LINES}".replace("\n", ending), encoding).rows == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "Data\tAplicativo\tGanhos estimados (USD)\tX (USD)\tX (USD)\n"
        "2026-03-02\tCafé, the Game\t1204,50\t\t\n2026-03-14\tKites\t4,00",
        "Datum;App;Geschätzte Einnahmen (USD)\n02.03.2026;Café, the Game;1.204,5\n14.03.2026;Kites;4\n",
        f'{HEADER}\n3/2/26,"Café, the Game","$1,204.50"\n3/14/26,Kites,$4.00\n',
        f'{HEADER}\n"Mar 2, 2026","Café, the Game",1204.5\n14-Mar-26,Kites,4\n',
        f'{HEADER}\n2026/3/2 0:00,"Café, the Game",1 204.50\n20260314, Kites ,4 USD\n',
        f'{HEADER}\n46083,"Café, the Game",1204.5\n46095,Kites,4\n',
        f"sep=,\nMarch (USD),,\n\n{HEADER}\n{LINES},,\n{HEADER}\nTotal,,1208.50\n",
        'OS,eCPM (USD),Earnings (USD),App,Date\n1,9,1204.5,"Café, the Game",2026-03-02\n1,9,4,Kites,2026-03-14',
    ],
)
def test_what_a_spreadsheet_or_a_language_changes_gives_the_same_rows(read, text):
    assert read(text).rows == ROWS


def test_in_an_unknown_language_each_guess_is_said(read):
    found = read(f"Päivä,Sovellus,Arvioidut tulot (EUR),Muu (EUR)\n{LINES}")
    assert (found.rows, found.currency_code) == (ROWS, "EUR")
    assert found.notes == [
        'Took the column "Arvioidut tulot (EUR)" for earnings.',
        'Took the column "Päivä" for the date.',
        'Took the column "Sovellus" for the app.',
    ]


def test_an_order_of_day_and_month_that_was_worked_out_is_said(read):
    assert read(f"{HEADER}\n02/03/2026,A,1\n14/03/2026,A,1").notes == ["Read the dates with the day first."]


def test_an_option_settles_what_the_file_leaves_open(read):
    text = "Date;Earnings (USD)\n02/03/2026;1,204"
    assert read(text, date_order="mdy", decimal="point").rows == [Row(date(2026, 2, 3), None, Decimal(1204))]
    assert read(text, date_order="dmy", decimal="comma").rows == [Row(date(2026, 3, 2), None, Decimal("1.204"))]


def test_weeks_are_not_taken_for_days(read):
    assert [grain.unit for grain in read("Week,Earnings (USD)\n2026-03-02,5.00").grains] == ["week"]


@pytest.mark.parametrize("month", ["2026-03", "202603", "Mar 2026", "March 2026", "03/2026", "Mar-26", "2026年3月"])
def test_a_month_is_known_by_how_it_is_written(read, month):
    found = read(f"Kuukausi,Earnings (USD)\n{month},5.00")
    assert ([grain.unit for grain in found.grains], found.rows[0].day) == (["month"], date(2026, 3, 1))


def test_in_an_unknown_language_columns_may_be_moved_and_a_total_added(read):
    header = "Pyynnöt,Tulot (USD),Näytöt,Sovellus,Päivä"
    found = read(f'{header}\n45123,1204.50,7,"Café, the Game",2026-03-02\n46123,4,8,Kites,2026-03-14')
    assert found.rows == ROWS
    assert len(read("Päivä,RPM (USD),Tulot (USD)\n2026-03-02,4,1\n2026-03-03,4,2\nTotal,8,3").rows) == 2


def test_of_several_columns_of_dates_the_finest_is_taken(read):
    found = read("Kk,Viikko,Päivä,Earnings (USD)\n2026-03,2026-03-02,2026-03-03,1\n2026-03,2026-03-02,2026-03-04,1")
    assert [row.day for row in found.rows] == [date(2026, 3, 3), date(2026, 3, 4)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}\n02/03/2026,A,1.00", r"Line 2: .* 2026-03-02 \(--date-order dmy\) or 2026-02-03"),
        (f"{HEADER}\n2026-03-02,A,1.204", r'Line 2: "1.204" could be 1.204 \(--decimal point\) or 1204'),
        (f'{HEADER}\n2026-03-02,A,1.20\n2026-03-03,A,"1,20"', "Line 3: .* isn't written as the rest"),
        (f"{HEADER}\n14/03/2026,A,1\n03/15/2026,A,1", "Line 3: .* isn't written as the rest"),
        (f"{HEADER}\n2026-02-30,A,1", "Line 2: .* isn't a date"),
        (f"{HEADER}\n2026-03-02,A,#REF!", "Line 2: .* isn't an amount"),
        (f"{HEADER}\n2026-03-02,A,1,204.50", "Line 2 has 4 cells"),
        (f"{HEADER}\n{LINES}2026-03-1", "Line 4 has 1 cells"),
        ("Date,Observed eCPM (USD)\n2026-03-02,5.00", "all rates"),
        ("Date,Clicks (CTR)\n2026-03-02,5", "No header names a currency"),
        ("", "No header names a currency"),
        ("PK\x03\x04", "can't be read as an .xlsx workbook"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(AdmobError, match=cause):
        read(text)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table, "MOST_BYTES", 20)
    with pytest.raises(AdmobError, match="is over"):
        read(f"{HEADER}\n{LINES}")
