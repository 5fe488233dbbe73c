"""What the console calls the columns that are compared. Columns of other languages are told by what they hold."""

import re

from babel.numbers import is_currency

from admob_pipeline.marts.apps import plain


def _names(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split(",")))


EARNINGS = _names(
    "Estimated earnings, Est. earnings, Earnings, Ganhos estimados, Ingresos estimados, Geschätzte Einnahmen,"
    "Revenus estimés, Entrate stimate, Odhadované zárobky, 見積もり収益額"
)
DATE = _names("Date, Day, Data, Fecha, Datum, Tarih, Tanggal, Ngày, Дата, 日付, 日期, 날짜")
APP = _names(
    "App, App name, Application, Aplicativo, Aplicação, Aplicación, Applicazione, Aplikacja, Aplikasi, Uygulama,"
    "Ứng dụng, Приложение, アプリ, 应用, 應用程式, 앱"
)
WEEK = _names("Week, Semana, Woche, Semaine, Settimana")
MONTH = _names("Month, Mes, Mês, Monat, Mois, Mese")
# These can hold what looks like a date or an app's name, and are neither.
OTHER = _names("App version, Ad unit, Mediation group")
KNOWN_DIMENSIONS = DATE | WEEK | MONTH | APP | OTHER
RATE = re.compile(r"cpm|rpm|cpc|arp(u|v|dau)|ltv")
TOTAL = re.compile(r"((grand )?totals?|totale|sum|summe|gesamt|合計)?:?")


def money_header(header: str) -> tuple[str, str] | None:
    """The name and the currency of a header such as "Est. earnings (USD)"."""
    found = re.fullmatch(r"(.*?) ?\(([a-z]{3})\)", plain(header[:200]))
    return (found[1], found[2].upper()) if found and is_currency(found[2].upper()) else None
