"""`admob login`: from an OAuth client file to a config that syncs."""

import os
import shlex
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from admob_pipeline import AdmobError, expand_home
from admob_pipeline.config import read_config_file
from admob_pipeline.login import google, saved
from admob_pipeline.login.client import Client, read_client, with_endpoints
from admob_pipeline.login.config_file import write_config
from admob_pipeline.login.consent import ask_consent


def log_in(client_path: Path, config_path: Path, *, open_browser: bool, say: Callable[..., None]) -> None:
    client = read_client(client_path)
    _starting_config(config_path, client)  # A fault in it should be found before the user goes to any trouble.
    tokens = ask_consent(client, open_browser=open_browser, say=say)
    config, settings = _starting_config(config_path, client)  # Consent can take minutes, and the file may change.

    if not (found := google.list_accounts(settings["api_url"], tokens["access_token"])):
        raise AdmobError("This Google user has no AdMob account. Log in again as the user of https://admob.google.com.")
    for account in found:
        say(f"Found AdMob account {account.publisher_id} ({account.currency_code}, {account.reporting_time_zone}).")

    new = {"client_id": client.client_id, "client_secret": client.client_secret}
    new["refresh_token"], logins = tokens["refresh_token"], saved.logins_in(config)
    for login in logins.values():
        if login["client_id"] == client.client_id:  # Its old secret may have been withdrawn.
            login["client_secret"] = client.client_secret
    answers = _try_logins(logins, settings, say)
    others = [login for login in logins.values() if login != new]
    config = saved.with_logins(config, [*others, new] if "refresh_token" in logins else [new, *others])
    known = {account.publisher_id: account.currency_code for accounts in [*answers, found] for account in accounts}

    # Add the new account, and never stop syncing one that was synced before.
    if not settings["publisher_ids"] and not all(answers):
        say(
            "publisher_ids stays unset, because an earlier login couldn't name its account. "
            "Each sync reads what the logins list, and fails if an account that it read before is missing."
        )
    else:
        ids = list(dict.fromkeys([*(settings["publisher_ids"] or known), *(each.publisher_id for each in found)]))
        config |= {"publisher_ids": ids} if ids != settings["publisher_ids"] else {}
        say(f"Accounts to sync: {', '.join(ids)}.")
        if not all(answers) and (lost := ", ".join(each for each in ids if each not in known)):
            say(f"Warning: no working login lists {lost}. Run the login again as one of its users.")
        known = {each: known[each] for each in ids if each in known}
    write_config(config_path, config)

    if len(currencies := sorted(set(known.values()))) > 1 and not settings["currency_code"]:
        say(
            f"These accounts report in {' and '.join(currencies)}, which are never added together. For one total, put "
            f'"currency_code": "{next(iter(known.values()))}" in the config before the first sync, and AdMob converts. '
            "Setting it later takes one `admob sync --refresh`."
        )
    if (lifetime := str(tokens.get("refresh_token_expires_in"))).isdecimal():
        end = datetime.now(UTC) + timedelta(seconds=int(lifetime))
        say(
            f"Warning: this login will stop working on {end:%Y-%m-%d at %H:%M} UTC, as logins do while the OAuth app "
            "is in Testing. Choose Publish app at https://console.cloud.google.com/auth/audience, then log in again."
        )
    next_step = shlex.join(["admob", "sync", "--config", str(config_path)])
    say(f"Saved the login in {config_path}, which only you can read. Next: {next_step}")


def _starting_config(path: Path, client: Client) -> tuple[dict[str, Any], dict[str, Any]]:
    """As written, with the client's servers, and as the connector understands it."""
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


def _try_logins(logins: dict[str, saved.Login], settings: dict[str, Any], say: Callable[..., None]) -> list[list[Any]]:
    """The accounts that each lists. The dead ones are removed."""
    answers: dict[str, list[google.Account]] = {place: [] for place in logins}
    for place in answers:
        try:
            access_token = google.refresh(settings["token_url"], logins[place])
            answers[place] = google.list_accounts(settings["api_url"], access_token)
        except google.DeadLoginError as error:
            del logins[place]
            say(f"Removing the login at {place}. {error}")
        except AdmobError as error:
            say(f"Warning: keeping the login at {place}, which doesn't work just now. {error}")
    return list(answers.values())
