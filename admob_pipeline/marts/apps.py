"""The apps of the mart `admob__apps`, and the app that a user means by a name."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.days import mart
from admob_pipeline.warehouse import Session

UNATTRIBUTED = "Unattributed"  # The name of money that is in AdMob's total and in none of its rows.


@dataclass(frozen=True)
class App:
    publisher_id: str
    app_id: str
    name: str
    platform: str | None
    label: str  # The name, with as much more as tells it from other apps of that name.
    has_rows: bool = True  # False for an app that only AdMob's list of apps has.

    @property
    def possible_labels(self) -> list[str]:
        """What a user may call it, as in "Kites", "Kites (iOS)" and "Kites (iOS, pub-1)". Only the last has the id."""
        platform = [self.platform] if self.platform else []
        additions = [platform, [*platform, self.publisher_id], [*platform, self.publisher_id, self.app_id]]
        return [self.name, *(f"{self.name} ({', '.join(words)})" for words in additions if words)]


def read_apps(session: Session) -> dict[str, App]:
    """Every app that is listed or has a row, by id."""
    rows = session.query(
        "select publisher_id, app_id, coalesce(app_name, app_id) as name, platform, app_label as label, has_rows"
        f" from {mart('apps')} order by name, app_id"
    )
    return {row["app_id"]: App(**row) for row in rows}


def find_apps(wanted: str, apps: Iterable[App]) -> list[App]:
    """Those that a user may mean by a name, a label or an id. There is at least one.

    A namesake that has no rows doesn't make a name ambiguous.
    """
    apps = list(apps)
    found = [app for app in apps if plain(wanted) in map(plain, (app.app_id, *app.possible_labels))]
    if not found:
        advice = suggestion(wanted, [app.name for app in apps])
        raise AdmobError(f'No app in the marts has the name or the id "{wanted}".{advice}')
    return [app for app in found if app.has_rows or app.label == wanted.strip()] or found


def find_app(wanted: str, apps: Iterable[App]) -> App:
    """The one app that a user means. A name that several share is refused."""
    return only_app(wanted, find_apps(wanted, apps))


def only_app(wanted: str, found: list[App]) -> App:
    """Chooses among the apps that were found for a name, or asks the user to."""
    exactly = [app for app in found if app.label == wanted.strip()]  # Names can differ in their case alone.
    if len(exactly) == 1:
        return exactly[0]
    if len(found) > 1:
        choices = " or ".join(f'"{app.label}"' for app in found)
        raise AdmobError(f'Several apps are called "{wanted}". Say which: {choices}.')
    return found[0]


def suggestion(wanted: str, names: Iterable[str]) -> str:
    """A sentence to append to a refusal, if one of the names is nearly the wanted one."""
    by_plain_name = {plain(name): name for name in names}
    close = get_close_matches(plain(wanted), by_plain_name, n=1)
    return f' Did you mean "{by_plain_name[close[0]]}"?' if close else ""


def plain(text: str) -> str:
    """For comparing names, whatever their case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
