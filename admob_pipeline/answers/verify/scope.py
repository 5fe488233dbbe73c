"""Works out which account and apps an export is of. What the file leaves open is asked for, never assumed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from admob_pipeline.answers.verify.export import Export
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.apps import App, find_apps, plain
from admob_pipeline.marts.days import REVENUE, mart
from admob_pipeline.warehouse import Session


@dataclass(frozen=True)
class Options:
    first: date | None = None
    last: date | None = None
    account: str | None = None
    apps: Sequence[str] = ()  # The export was filtered to these, by name or id.
    names: Sequence[str] = ()  # Each is NAME=APP_ID.
    date_order: str | None = None
    decimal: str | None = None


def given_names(options: Options, apps: Mapping[str, App]) -> dict[str, list[App]]:
    """The apps that --name gives for each name in the file."""
    given = defaultdict(list)
    for pair in options.names:
        name, _, app_id = pair.rpartition("=")
        if app_id.strip() not in apps:
            raise AdmobError(f'--name "{pair}" must be a name in the file, "=", and the id of an app that is loaded.')
        given[plain(name)].append(apps[app_id.strip()])
    return given


def chosen_apps(options: Options, apps: Collection[App]) -> list[App]:
    """Those that the export was filtered to, or else all."""
    if not options.apps:
        return list(apps)
    return list(dict.fromkeys(app for wanted in options.apps for app in find_apps(wanted, apps)))


def read_currencies(session: Session, accounts: list[str]) -> dict[str, set[str]]:
    """Those that each account's earnings are known in."""
    rows = session.query(
        f"select distinct publisher_id, currency_code, account_currency_code from {mart('days')} where {REVENUE}"
    )
    currencies: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        currencies[row["publisher_id"]] |= {row["currency_code"], row["account_currency_code"]}
    return {account: currencies[account] for account in accounts}


def choose_account(
    export: Export, accounts: Mapping[str, set[str]], apps: list[App], given: Mapping[str, list[App]], is_filtered: bool
) -> str:
    """The one whose currency and apps fit the file."""
    fitting = [
        account
        for account, currencies in accounts.items()
        if export.currency_code in currencies and (not is_filtered or any(app.publisher_id == account for app in apps))
    ] or list(accounts)
    names = set(map(plain, {row.app for row in export.rows if row.app}))
    known = {account: names & set(apps_by_name(account, apps, given)) for account in fitting}
    # An account is ruled out by lacking a name that another has.
    known_anywhere = set().union(*known.values())
    fitting = [account for account in fitting if known[account] == known_anywhere] or fitting
    if len(fitting) > 1:
        raise AdmobError(f"The file doesn't say which account it is of. Add --account: {', '.join(fitting)}.")
    return fitting[0]


def apps_by_name(account: str, apps: list[App], given: Mapping[str, list[App]]) -> dict[str, list[App]]:
    """The account's apps, under the plain name that each would have in the file."""
    named = defaultdict(list)
    for app in apps:
        if app.publisher_id == account and not any(app in each for each in given.values()):
            # An app whose name was given to another goes by its id.
            named[app.app_id if plain(app.name) in given else plain(app.name)].append(app)
    for name, its_apps in given.items():
        if own := [app for app in its_apps if app.publisher_id == account]:
            named[name] = own
    return dict(named)
