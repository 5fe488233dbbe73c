"""`admob login`: from an OAuth client file to a config that syncs."""

import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from admob_pipeline.common.config import VARIABLE_PREFIX, read_config_file, settings_in_environment, write_config
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.login import google, saved
from admob_pipeline.login.client import Client, read_client, with_endpoints
from admob_pipeline.login.consent import ask_consent

Say = Callable[..., None]


@dataclass
class EarlierLogins:
    """What came of trying the logins that the config had."""

    kept: dict[str, saved.Login] = field(default_factory=dict)
    accounts: list[google.Account] = field(default_factory=list)
    all_named_an_account: bool = True


def log_in(client_path: Path, config_path: Path, *, open_browser: bool, say: Say) -> None:
    """Works on the file alone, so that no secret from the environment is ever written to it."""
    client = read_client(client_path)
    keys_in_environment = list(settings_in_environment())
    _starting_config(config_path, client)  # A fault in it should be found before the user goes to any trouble.
    tokens = ask_consent(client, open_browser=open_browser, say=say)
    config, settings = _starting_config(config_path, client)  # Consent can take minutes, and the file may change.

    found = google.list_accounts(settings["api_url"], tokens["access_token"])
    if not found:
        raise AdmobError("This Google user has no AdMob account. Log in again as the user of https://admob.google.com.")
    for account in found:
        say(f"Found AdMob account {account.publisher_id} ({account.currency_code}, {account.reporting_time_zone}).")

    earlier = _try_logins(saved.logins_in(config), client, settings, say)
    config = saved.with_logins(config, _with_new_login(earlier.kept, client, tokens["refresh_token"]))
    publisher_ids = _accounts_to_sync(settings["publisher_ids"], earlier, found, say)
    if publisher_ids != settings["publisher_ids"]:
        config["publisher_ids"] = publisher_ids
    write_config(config_path, config)

    if not settings["currency_code"]:
        known = [*earlier.accounts, *found]
        _advise_on_currencies([each for each in known if not publisher_ids or each.publisher_id in publisher_ids], say)
    _warn_of_expiry(tokens, say)
    if overridden := [VARIABLE_PREFIX + key.upper() for key in keys_in_environment if config.get(key)]:
        say(f"Warning: this file's settings take the place of {', '.join(overridden)}, which you have set.")
    say(
        f"Saved the login in {config_path}, which only you can read. Check that a sync will work, and then run one:",
        *(f"  {shlex.join(['admob', name, '--config', str(config_path)])}" for name in ("doctor", "sync")),
    )


def _starting_config(path: Path, client: Client) -> tuple[dict[str, Any], dict[str, Any]]:
    """The config in two forms: as written but with the client's servers, and as the connector understands it."""
    try:
        config = read_config_file(path) if os.path.exists(expand_home(path)) else {}  # noqa: PTH110 - it never raises
        if "installed" in config or "web" in config or "private_key" in config:
            raise AdmobError(f"{path} is a file from Google Cloud, not a config.")
        config = with_endpoints(config, client, has_logins=bool(saved.logins_in(config)))
        settings = saved.settings_in(config)
    except AdmobError as error:
        raise AdmobError(f"{error} It was left as it is: mend it, or name another file with --config.") from None
    folder = next(folder for folder in expand_home(path).resolve().parents if folder.exists())
    if not os.access(folder, os.W_OK):
        raise AdmobError(f"Can't write in {folder}. Name another file with --config.")
    return config, settings


def _try_logins(logins: dict[str, saved.Login], client: Client, settings: dict[str, Any], say: Say) -> EarlierLogins:
    """A login is dropped only if Google says that it is dead."""
    earlier = EarlierLogins()
    for place, login in logins.items():
        if login["client_id"] == client.client_id:  # Its old secret may have been withdrawn.
            login["client_secret"] = client.client_secret
        accounts = []
        earlier.kept[place] = login
        try:
            accounts = google.list_accounts(settings["api_url"], google.refresh(settings["token_url"], login))
        except google.DeadLoginError as error:
            del earlier.kept[place]
            say(f"Removing the login at {place}. {error}")
        except AdmobError as error:
            say(f"Warning: keeping the login at {place}, which doesn't work just now. {error}")
        earlier.accounts += accounts
        if not accounts:
            earlier.all_named_an_account = False
    return earlier


def _with_new_login(kept: dict[str, saved.Login], client: Client, refresh_token: str) -> list[saved.Login]:
    """The new login goes last, unless the first place is free."""
    new = {"client_id": client.client_id, "client_secret": client.client_secret, "refresh_token": refresh_token}
    others = [login for login in kept.values() if login != new]
    return [*others, new] if saved.FIRST in kept else [new, *others]


def _accounts_to_sync(chosen: list[str], earlier: EarlierLogins, found: list[google.Account], say: Say) -> list[str]:
    """The new `publisher_ids`. It gains the new account, and loses none that was synced before."""
    if not chosen and not earlier.all_named_an_account:
        say(
            "publisher_ids stays unset, because an earlier login couldn't name its account. "
            "Each sync reads what the logins list, and fails if an account that it read before is missing."
        )
        return []
    listed_before = [account.publisher_id for account in earlier.accounts]
    listed_now = [account.publisher_id for account in found]
    publisher_ids = list(dict.fromkeys((chosen or listed_before) + listed_now))
    say(f"Accounts to sync: {', '.join(publisher_ids)}.")
    unlisted = [each for each in publisher_ids if each not in listed_before + listed_now]
    if unlisted and not earlier.all_named_an_account:
        say(f"Warning: no working login lists {', '.join(unlisted)}. Run the login again as one of its users.")
    return publisher_ids


def _advise_on_currencies(accounts: list[google.Account], say: Say) -> None:
    currencies = sorted({account.currency_code for account in accounts})
    if len(currencies) > 1:
        say(
            f"These accounts report in {' and '.join(currencies)}, which are never added together. For one total, put "
            f'"currency_code": "{accounts[0].currency_code}" in the config, and AdMob converts.'
        )


def _warn_of_expiry(tokens: Mapping[str, Any], say: Say) -> None:
    seconds = str(tokens.get("refresh_token_expires_in"))
    if seconds.isdecimal():
        end = datetime.now(UTC) + timedelta(seconds=int(seconds))
        say(
            f"Warning: this login will stop working on {end:%Y-%m-%d at %H:%M} UTC, as logins do while the OAuth app "
            "is in Testing. Choose Publish app at https://console.cloud.google.com/auth/audience, then log in again."
        )
