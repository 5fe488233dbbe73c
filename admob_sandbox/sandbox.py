"""The sandbox as tests and the demo drive it."""

import ssl
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Self

from admob_sandbox.account import Account, App
from admob_sandbox.api import Api
from admob_sandbox.behaviour import Behaviour
from admob_sandbox.facts import Studio
from admob_sandbox.faults import Condition, Fault, Injection, Injections, faulty_reply
from admob_sandbox.fields import REPORTS
from admob_sandbox.latency import Latency, Workload
from admob_sandbox.messages import Reply, Request, as_chunks
from admob_sandbox.oauth import READONLY_SCOPE, OAuth
from admob_sandbox.report_spec import MOST_ROWS
from admob_sandbox.reports import Reports, RowEditor
from admob_sandbox.routes import CONSENT_PATH, TOKEN_PATH
from admob_sandbox.server import Server
from admob_sandbox.swings import Incident
from admob_sandbox.totals import add_up
from admob_sandbox.wire import compressed, metered


class Sandbox:
    """AdMob's API and Google's OAuth server, served on a loopback port from a thread inside a `with` block.

    Wherever `publisher_id` is optional, None means the first account.

    accounts: each gets a login of its own. The default is one `Account()`.
    row_cap: reports stop here without a word, as AdMob's do at 100,000.
    reply_cache: a folder in which each report's reply is kept, to be streamed back when it is asked for again.
    clock: gives the present moment, with a time zone. Each reply's Date header follows it.
    shuffle: a report's rows and keys come in another order each time it is asked for. A cache keeps two orders.
    latency: the seconds before each report's reply begins, or a function of the request. It can be set later too.
    bytes_per_second: each reply is sent no faster than this. It can be set later too.
    refresh_token_expires_in: token replies give this many seconds, as they do for an OAuth app in Testing.
    tls: serves HTTPS with this context's certificate.
    """

    def __init__(
        self,
        accounts: Iterable[Account] | None = None,
        seed: int = 0,
        row_cap: int = MOST_ROWS,
        port: int = 0,
        reply_cache: Path | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        *,
        shuffle: bool = False,
        latency: Latency = 0,
        bytes_per_second: float | None = None,
        refresh_token_expires_in: int | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.requests: list[Request] = []
        self.refresh_tokens: dict[str, str] = {}  # each account's own login, by publisher id
        self.port, self.latency, self.bytes_per_second = port, latency, bytes_per_second
        self._workload = Workload()
        self._seed, self._clock, self._tls = seed, clock, tls
        self._studios: dict[str, Studio] = {}
        self._oauth = OAuth(refresh_token_expires_in)
        self._client = self._oauth.add_client()
        self._behaviour = Behaviour()
        self._reports = Reports(row_cap, reply_cache, shuffle, self._behaviour)
        self._api = Api(self._oauth, self._reports, self._studios, self._behaviour)
        self._injections = Injections()
        self._actions = Injections()  # Those of `before`, which `clear_faults` leaves.
        for account in accounts or [Account()]:
            self.add_account(account)
        self.sign_in_as(self.accounts[0].publisher_id)

    def __enter__(self) -> Self:
        self._server = Server(self.port, self._answer, self._clock, self._tls)
        self.port = self._server.server_address[1]
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()

    @property
    def url(self) -> str:
        scheme = "https" if self._tls else "http"
        return f"{scheme}://127.0.0.1:{self.port}"

    @property
    def behaviour(self) -> Behaviour:
        """What AdMob does where Google's documents are silent. Set its attributes to take the other side."""
        return self._behaviour

    @property
    def most_in_flight(self) -> int:
        """The most reports, of those in `requests`, that were waiting for their replies at one time."""
        return max((request.in_flight for request in self.requests), default=0)

    @property
    def bytes_sent(self) -> int:
        """The bodies of the replies to `requests`, as they went over the wire."""
        return sum(request.bytes_sent for request in self.requests)

    def config(self, **overrides: Any) -> dict[str, Any]:
        """The connector's config, with each account's login: the first at the top, the rest as additional ones."""
        first, *others = self.refresh_tokens.values()
        config = {**self._client, "refresh_token": first, "api_url": self.url, "token_url": self.url + TOKEN_PATH}
        more = {"additional_credentials": [{"refresh_token": token} for token in others]} if others else {}
        return {**config, **more, **overrides}

    # Accounts and their facts

    @property
    def accounts(self) -> list[Account]:
        return [studio.account for studio in self._studios.values()]

    def add_account(self, account: Account) -> str:
        """Adds an account and a login for it, which `config()` has from now on. Returns its refresh token."""
        if account.publisher_id in self._studios:
            raise ValueError(f"The sandbox already has an account {account.publisher_id}.")
        self._studios[account.publisher_id] = Studio(account, self._seed, self._clock)
        self.refresh_tokens[account.publisher_id] = self.add_login(account.publisher_id)
        return self.refresh_tokens[account.publisher_id]

    def apps(self, publisher_id: str | None = None) -> list[App]:
        """Every app that earns money, the one that apps.list doesn't show too."""
        return self._studio(publisher_id).account.app_list()

    def today(self, publisher_id: str | None = None) -> date:
        return self._studio(publisher_id).today()

    def incident_days(self, publisher_id: str | None = None) -> list[date]:
        """The days on which the first app's revenue collapsed."""
        return list(self._studio(publisher_id).incident_days)

    def totals(
        self,
        report: str = "mediation",
        by: Sequence[str] = ("DATE",),
        metric: str = "ESTIMATED_EARNINGS",
        publisher_id: str | None = None,
        start: date | None = None,
        end: date | None = None,
        currency_code: str | None = None,
    ) -> dict[tuple[Any, ...], int]:
        """A count or micros for each combination of the dimensions in `by`, summed straight from the facts.

        DATE is a `datetime.date`, an unknown country is None, and other values are as reports spell them. A day with no
        rows has no key. With `currency_code` each total is converted and rounded as one row, so it is exact for a
        report whose dimensions are `by`: ask for those, and add the result up.
        """
        return add_up(self._studio(publisher_id), report, by, metric, start, end, currency_code)

    def restate(self, day: date, publisher_id: str | None = None, scale: float = 1.1, remove: float = 0.0) -> None:
        """Multiplies a day's money by `scale`, and withdraws the share `remove` of its rows. Calls build up."""
        if not 0 <= remove <= 1:
            raise ValueError("remove is a share of the day's rows, from 0 to 1.")
        restatements = self._studio(publisher_id).restatements
        restatements[day] = (*restatements.get(day, ()), (scale, remove))

    def plant_incident(
        self,
        day: date,
        where: Mapping[str, str | None],
        publisher_id: str | None = None,
        *,
        volume: float = 1.0,
        price: float = 1.0,
    ) -> None:
        """Multiplies the traffic and the eCPM of a day's slice, such as `{"APP": app_id, "COUNTRY": "BR"}`."""
        planted = self._studio(publisher_id).planted
        planted[day] = (*planted.get(day, ()), Incident(tuple(where.items()), volume, price))

    def undo_restatements(self, day: date, publisher_id: str | None = None) -> None:
        """The day is again as it first was, so one that was emptied returns."""
        self._studio(publisher_id).restatements.pop(day, None)

    def expire_history(self, before: date | None, publisher_id: str | None = None, keep_totals: bool = False) -> None:
        """Reports leave out the days before this one (None: no day). `totals()` still has them.

        With `keep_totals`, a report by date alone still has them too.
        """
        studio = self._studio(publisher_id)
        studio.details_from = before or date.min
        studio.totals_from = date.min if keep_totals else studio.details_from

    def serve_last_days(self, days: int | None, publisher_id: str | None = None) -> None:
        """Reports have only the last `days` days (None: all), today included, so each new day loses the oldest."""
        self._studio(publisher_id).days_served = days

    def withhold_detail(self, *app_ids: str, publisher_id: str | None = None) -> None:
        """These apps, and no others, are in reports by date and app alone, but have no rows in any finer one."""
        ranks = frozenset(self._app_rank(app_id, publisher_id) for app_id in app_ids)
        self._studio(publisher_id).gaps.apps_without_detail = ranks

    def lag_detail(self, days: int, publisher_id: str | None = None, dimension: str | None = None) -> None:
        """Reports with any dimension but the date have no rows for the last `days` days, today included. 0 ends it.

        The report by date alone, the campaign report and `totals()` still have those days. With `dimension`, only
        reports that have it lag. Each dimension's lag is set and ended by itself.
        """
        self._studio(publisher_id).gaps.lags[dimension] = days

    def shorten_detail(
        self,
        share: float,
        publisher_id: str | None = None,
        days: Iterable[date] | None = None,
        dimension: str | None = None,
    ) -> None:
        """Reports with any dimension but the date lack this share of each row's money, impressions and clicks.

        It holds on `days`, or on all days. 0 ends it, 1 leaves no rows, and a negative share makes the rows exceed
        the total. Otherwise it is like `lag_detail`.
        """
        self._studio(publisher_id).gaps.shorten(share, days, dimension)

    def rename_app(self, app_id: str, name: str) -> None:
        """Lists and reports give the app this name, on past days too. No total moves."""
        studio = self._studio(app_id.removeprefix("ca-app-").partition("~")[0])
        names = [app.name for app in studio.account.app_list()]
        names[self._app_rank(app_id, studio.account.publisher_id)] = name
        studio.set_account(replace(studio.account, app_names=tuple(names)))

    def change_currency(self, code: str, publisher_id: str | None = None) -> None:
        """The account has this currency from now on. So have its reports and `totals()`, on past days too."""
        studio = self._studio(publisher_id)
        studio.set_account(replace(studio.account, currency_code=code))

    @property
    def data_delayed(self) -> bool:
        """Set it to True, and each report that includes today warns DATA_DELAYED."""
        return self._reports.is_delayed

    @data_delayed.setter
    def data_delayed(self, is_delayed: bool) -> None:
        self._reports.is_delayed = is_delayed

    def hide_app(self, app_id: str, publisher_id: str | None = None, until: Condition | None = None) -> None:
        """The app has no traffic on any day, in reports or in `totals()`, until `show_app`.

        It also appears just before the first request for which `until` is true.
        """
        self._studio(publisher_id).hidden_apps |= {self._app_rank(app_id, publisher_id)}
        if until:
            self.before(until, lambda: self.show_app(app_id, publisher_id))

    def show_app(self, app_id: str, publisher_id: str | None = None) -> None:
        self._studio(publisher_id).hidden_apps -= {self._app_rank(app_id, publisher_id)}

    def before(self, when: Condition, action: Callable[[], object]) -> None:
        """Calls `action` once, just before the first request for which `when` is true is answered."""

        def act(request: Request) -> Reply:
            action()
            return self._reply(request)

        self._actions.add(Injection(act, 1, when))

    # Logins

    @property
    def access_tokens(self) -> list[str]:
        """Every access token issued so far."""
        return list(self._oauth.issued)

    @property
    def api_enabled(self) -> bool:
        """Set it to False, and every login gets the 403 of a Cloud project in which the API isn't enabled."""
        return self._api.is_enabled

    @api_enabled.setter
    def api_enabled(self, is_enabled: bool) -> None:
        self._api.is_enabled = is_enabled

    def add_client(self) -> dict[str, str]:
        """A further OAuth client: its client_id and client_secret."""
        return self._oauth.add_client()

    def add_login(
        self,
        publisher_id: str | None = None,
        also_reads: Iterable[str] = (),
        *,
        client_id: str | None = None,
        scope: str = READONLY_SCOPE,
        api_enabled: bool = True,
        has_role: bool = True,
        has_quota_project: bool = True,
    ) -> str:
        """A further refresh token, which `config()` leaves out. It lists one account, and reads `also_reads` by id.

        Four settings each provoke a 403. `api_enabled=False` and `has_quota_project=False`: on every call.
        `scope=REPORT_SCOPE`: on the lists other than accounts and ad sources; any other scope: on every call.
        `has_role=False`: on all but the account itself.
        """
        account = self._studio(publisher_id).account
        login = self._oauth.add_login(client_id or self._client["client_id"], account.publisher_id, scope)
        login.also_reads, login.api_enabled, login.has_role = tuple(also_reads), api_enabled, has_role
        login.has_quota_project = has_quota_project
        return login.refresh_token

    def revoke(self, refresh_token: str) -> None:
        """Ends a login, and its access tokens with it."""
        self._oauth.logins[refresh_token].is_revoked = True

    def require_sign_in(self, refresh_token: str) -> None:
        """The login's next refresh gets `invalid_rapt`, as when a Workspace policy demands a new sign-in."""
        self._oauth.logins[refresh_token].needs_sign_in = True

    def switch_account(self, refresh_token: str, publisher_id: str | None, also_reads: Iterable[str] = ()) -> None:
        """From now on the login lists this account (None: no account), and reads only it and `also_reads`."""
        login = self._oauth.logins[refresh_token]
        login.publisher_id = publisher_id and self._studio(publisher_id).account.publisher_id
        login.also_reads = tuple(also_reads)

    def client_file(self) -> dict[str, Any]:
        """The JSON that Google Cloud gives for a desktop OAuth client, pointing at the sandbox."""
        endpoints = {"auth_uri": self.url + CONSENT_PATH, "token_uri": self.url + TOKEN_PATH}
        return {
            "installed": {**self._client, **endpoints, "project_id": "sandbox", "redirect_uris": ["http://localhost"]}
        }

    def sign_in_as(self, publisher_id: str | None) -> None:
        """From now on the browser's user consents, and owns this account (None: no AdMob account)."""
        self._oauth.browser_account = publisher_id and self._studio(publisher_id).account.publisher_id
        self._oauth.consents = True

    def deny_consent(self) -> None:
        """The browser's user refuses, until the next `sign_in_as`."""
        self._oauth.consents = False

    # Faults

    def inject(self, fault: Fault, times: int | None = 1, when: Condition | None = None, seconds: float = 1) -> None:
        """Spoils the next `times` requests (None: all) that the fault can strike and for which `when` is true.

        Without `when`, that includes token requests. `when` sees a request before it is answered; a request suffers
        only the oldest injection that matches it. `seconds` is the value of Retry-After.
        """

        def answer(request: Request) -> Reply:
            if fault is Fault.TOKEN_EXPIRES:
                self._oauth.expire(request.access_token)
            return faulty_reply(fault, request, self._api.answer, seconds)

        def matches(request: Request) -> object:
            return fault.can_strike(request) and (when is None or when(request))

        self._injections.add(Injection(answer, times, matches))

    def respond(
        self,
        status: int,
        body: Any,
        headers: Mapping[str, str] | None = None,
        times: int | None = 1,
        when: Condition | None = None,
    ) -> None:
        """Injects a canned reply. Text, bytes and an iterator of bytes are its body as they are, anything else as JSON.

        It is compressed like any reply, unless `headers` has Content-Encoding or Content-Length.
        """

        def answer(request: Request) -> Reply:
            return Reply(status, as_chunks(request, body), headers or {})

        self._injections.add(Injection(answer, times, when or (lambda _: True)))

    def edit_rows(self, function: RowEditor | None) -> None:
        """Each report sends `function(request, rows)` in place of its rows, until None is given. Totals don't change.

        A row is `{"dimensionValues": ..., "metricValues": ...}`, and may be changed in place.
        """
        self._reports.editor = function

    def clear_faults(self) -> None:
        """Forgets what `inject`, `respond` and `edit_rows` set up."""
        self._injections.clear()
        self.edit_rows(None)

    def _studio(self, publisher_id: str | None) -> Studio:
        return self._studios[publisher_id or next(iter(self._studios))]

    def _app_rank(self, app_id: str, publisher_id: str | None) -> int:
        return [app.app_id for app in self.apps(publisher_id)].index(app_id)

    def _answer(self, request: Request) -> Reply:
        if request.kind == "token":
            request.login = request.body.get("refresh_token")
        elif login := self._oauth.issued.get(request.access_token):
            request.login = login.refresh_token
        self.requests.append(request)
        with self._workload.preparing(request, self.latency) if request.kind in REPORTS else nullcontext():
            reply = self._reply(request)
        if self._behaviour.compresses:
            reply = compressed(reply, request)
        return metered(reply, request, self.bytes_per_second)

    def _reply(self, request: Request) -> Reply:
        answer = self._actions.take(request) or self._injections.take(request) or self._api.answer
        return answer(request)
