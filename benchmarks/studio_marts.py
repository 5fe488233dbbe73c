"""Writes simulated studios as marts, one account each."""

from collections.abc import Mapping
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.explain_marts import build_norms, write_tables
from benchmarks.studios import AXES, COUNTRIES, DAYS, FORMATS, SOURCES, Studio


def values_of(publisher_id: str, studio: Studio) -> dict[str, tuple[str, ...]]:
    """What the marts call each place along each axis but the day. An app's name is its id."""
    apps = tuple(f"{publisher_id}~app-{number:02}" for number in range(studio.requests.shape[1]))
    return {"app_id": apps, "format": FORMATS, "ad_source_id": SOURCES, "country": COUNTRIES}


def write_studios(path: Path, studios: Mapping[str, Studio], random: np.random.Generator, late: str = "false") -> None:
    """Each day is written as it stands once all ad sources have reported."""
    apps = [app for account, studio in studios.items() for app in values_of(account, studio)["app_id"]]
    days = [
        {
            "publisher_id": account,
            "currency_code": "USD",
            "date_day": studio.day(index),
            "reporting_time_zone": "UTC",
            "read_at": datetime.combine(studio.day(DAYS) + timedelta(1), time(12), UTC),
        }
        for account, studio in studios.items()
        for index in range(DAYS)
    ]
    tables = {
        "facts": pa.concat_tables(_facts(account, studio, random) for account, studio in studios.items()),
        "apps": pa.table({"app_id": apps, "app_name": apps, "platform": ["Android"] * len(apps)}),
        "sources": pa.table({"ad_source_id": SOURCES, "ad_source_name": SOURCES}),
        "days": pa.Table.from_pylist(days),
    }
    write_tables(path, tables, late)
    build_norms(path)


def _facts(publisher_id: str, studio: Studio, random: np.random.Generator) -> pa.Table:
    places = {axis: index.ravel() for axis, index in zip(AXES, np.indices(studio.requests.shape), strict=True)}
    values = values_of(publisher_id, studio)
    ad_units = [f"{app}/{ad_format}" for app in values["app_id"] for ad_format in FORMATS]
    count = studio.requests.size
    return pa.table(
        {
            "publisher_id": pa.repeat(publisher_id, count),
            "currency_code": pa.repeat("USD", count),
            "date_day": np.datetime64(studio.first_day) + places["day"],
            "ad_unit_id": pa.array(ad_units).take(places["app_id"] * len(FORMATS) + places["format"]),
            **{axis: pa.array(names).take(places[axis]) for axis, names in values.items()},
            **{measure: figures.ravel() for measure, figures in studio.figures(random).items()},
        }
    )
