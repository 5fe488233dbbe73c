"""Decides which accounts a sync reads, and through which login. The CDK gives a requester only one."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Protocol, TypeVar
from zoneinfo import ZoneInfo

import msgspec

from source_admob.codes import Code
from source_admob.config import CREDENTIALS
from source_admob.errors import TRANSIENT, AccessError, AdmobError, ConfigError
from source_admob.summary import Summary

T = TypeVar("T")

UNREADABLE = "No login can read it."
NO_ACCOUNT_IN_SLICE = (
    "manifest.yaml: AdmobRequester needs to know the account. Give the retriever a partition_router: "
    '"#/definitions/each_account", or a SubstreamPartitionRouter on a list.'
)


class Account(msgspec.Struct, frozen=True):
    publisher_id: Annotated[str, msgspec.Meta(pattern=r"^pub-[0-9]+\Z")]
    currency_code: str
    reporting_time_zone: str


@dataclass(eq=False, repr=False)
class Login:
    name: str
    credentials: dict[str, str]
    authenticator: Any = None  # A LoginAuthenticator, made for its first request. It holds the access token.
    error: AdmobError | None = None  # Set once it is of no use for any account.
    listed: dict[str, Account] = field(default_factory=dict)
    asked_by_id: dict[str, Account | AdmobError] = field(default_factory=dict)


class Directory(Protocol):
    """Asks AdMob about accounts."""

    def list_accounts(self, login: Login) -> list[dict[str, Any]]: ...

    def get_account(self, login: Login, publisher_id: str) -> dict[str, Any]: ...


class Logins:
    def __init__(self, config: Mapping[str, Any], summary: Summary) -> None:
        self.all = _logins_in(config)
        self._chosen: list[str] = config["publisher_ids"]
        self._summary = summary
        self._accounts: dict[str, Account | AdmobError] | None = None
        self._login_in_use: dict[str, Login] = {}
        self._lock = threading.RLock()

    def find_accounts(self, directory: Directory, synced_before: Collection[str]) -> list[str]:
        """The publisher ids to read, unreadable ones too. AdMob is asked only once in a sync."""
        with self._lock:
            if self._accounts is None:
                self._directory = directory
                listed = [publisher_id for login in self.all for publisher_id in self._list(login)]
                publisher_ids = self._chosen or dict.fromkeys([*listed, *synced_before])
                self._accounts = {publisher_id: self._find(publisher_id) for publisher_id in publisher_ids}
                self._warn_of_spare_logins_that_died()
            return list(self._accounts)

    def account(self, publisher_id: str) -> Account:
        """One of those that were found. Raises the reason if it can't be read."""
        found = (self._accounts or {}).get(publisher_id) or ConfigError(NO_ACCOUNT_IN_SLICE)
        if isinstance(found, AdmobError):
            raise found.with_traceback(None)
        return found

    def named(self, name: str) -> Login:
        return next(login for login in self.all if login.name == name)

    def failures(self) -> list[AdmobError]:
        """The dead logins that fail the sync: without publisher_ids, nothing says which account each stood for."""
        if self._chosen:
            return []
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for login in self.all:
            if login.error:
                cause = str(login.error).removeprefix(f"{login.name}: ")
                names[cause, login.error.failure_type].append(login.name)
        return [
            AdmobError(f"{', '.join(logins)}: {cause}", kind, Code.LOGIN_FAILED)
            for (cause, kind), logins in names.items()
        ]

    def send(self, publisher_id: str, request: Callable[[Login], T]) -> T:
        """Makes the request through the account's login or, if that is refused, through the next that can read it."""
        self.account(publisher_id)  # Raises the reason if no login can read it.
        current = self._login_in_use[publisher_id]
        try:
            return request(current)
        except AccessError as error:
            refusal = error
        for backup, _ in self._readers(publisher_id):
            if backup is current:
                continue
            try:
                result = request(backup)
            except AccessError:
                continue
            with self._lock:
                if self._login_in_use[publisher_id] is current:  # Otherwise another request has changed over.
                    self._login_in_use[publisher_id] = backup
                    self._summary.failovers += 1
                    cause = f"{refusal} It is read through {backup.name} from here on."
                    self._summary.warn(Code.FAILOVER, cause, publisher_id=publisher_id)
            return result
        if current.error:
            raise ConfigError(f"{UNREADABLE} {refusal}", Code.NO_ACCESS)
        raise refusal

    def _list(self, login: Login) -> dict[str, Account]:
        """AdMob lists only the account that this user last signed in to."""
        try:
            accounts = map(_checked, self._directory.list_accounts(login))
            login.listed = {account.publisher_id: account for account in accounts}
        except AdmobError as error:
            login.error = _about(login, error)
        if not (login.listed or login.error or self._chosen):
            login.error = ConfigError(f"{login.name}: this Google user has no AdMob account. Log in as one who has.")
        return login.listed

    def _find(self, publisher_id: str) -> Account | AdmobError:
        for login, account in self._readers(publisher_id):
            self._login_in_use[publisher_id] = login
            return account
        return self._why_unreadable(publisher_id)

    def _readers(self, publisher_id: str) -> Iterator[tuple[Login, Account]]:
        """The live logins that list the account, then those that AdMob lets ask for it by id."""
        for login in self.all:
            if publisher_id in login.listed and not login.error:
                yield login, login.listed[publisher_id]
        for login in self.all:
            if publisher_id not in login.listed and not login.error:
                account = self._ask_by_id(login, publisher_id)
                if isinstance(account, Account):
                    yield login, account

    def _ask_by_id(self, login: Login, publisher_id: str) -> Account | AdmobError:
        if publisher_id not in login.asked_by_id:
            try:
                login.asked_by_id[publisher_id] = _checked(self._directory.get_account(login, publisher_id))
            except AdmobError as error:
                login.asked_by_id[publisher_id] = _about(login, error)
        return login.asked_by_id[publisher_id]

    def _why_unreadable(self, publisher_id: str) -> AdmobError:
        dead = [login.error for login in self.all if login.error]
        answers = [login.asked_by_id.get(publisher_id) for login in self.all]
        refusals = [answer for answer in answers if isinstance(answer, AdmobError)]
        for error in dead + refusals:
            if error.failure_type == TRANSIENT:
                return AdmobError(f"{UNREADABLE} {error}", TRANSIENT, Code.NO_ACCESS)
        if self._chosen:
            advice = "Add a login for it, or remove it from publisher_ids."
            examples = dead[:2] + refusals[:1]
        else:
            advice = (
                "An earlier sync read it. Add a login for it, or set publisher_ids to the accounts that this config "
                "reads. If several configs share a warehouse, set it in each."
            )
            examples = [] if dead else refusals[:1]  # A dead login is then a failure of its own.
        return ConfigError(" ".join([UNREADABLE, advice, *map(str, examples)]), Code.NO_ACCESS)

    def _warn_of_spare_logins_that_died(self) -> None:
        if not self._chosen or len(self._login_in_use) < len(self._chosen):
            return
        last_in_use = max(self.all.index(login) for login in self._login_in_use.values())
        for position, login in enumerate(self.all):
            if login.error:
                cause = f"{login.error} Every account in publisher_ids is read through another login."
                self._summary.warn(Code.LOGIN_FAILED, cause)
                if position < last_in_use:
                    self._summary.failovers += 1


def _logins_in(config: Mapping[str, Any]) -> list[Login]:
    logins = [Login("Login 1", {key: config[key] for key in CREDENTIALS})]
    for index, written in enumerate(config["additional_credentials"]):
        is_from_form = written["refresh_token"] in config["more_refresh_tokens"]
        place = "in more_refresh_tokens" if is_from_form else f"additional_credentials[{index}]"
        credentials = {key: written[key] or config[key] for key in CREDENTIALS}
        logins.append(Login(f"Login {index + 2} ({place})", credentials))
    return logins


def _checked(described: dict[str, Any]) -> Account:
    try:
        account = msgspec.convert(described, Account)
        ZoneInfo(account.reporting_time_zone)
    except (ValueError, KeyError, OSError) as error:
        raise AdmobError(f"AdMob described an account that can't be used ({error}).") from None
    return account


def _about(login: Login, error: AdmobError) -> AdmobError:
    """The error with the login's name before it, once."""
    cause = str(error).removeprefix(f"{login.name}: ")
    return AdmobError(f"{login.name}: {cause}", error.failure_type, error.code)
