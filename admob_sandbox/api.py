"""Decides who may read what, and passes each request to the code that answers it."""

from admob_sandbox import lists
from admob_sandbox.behaviour import Behaviour
from admob_sandbox.facts import Studio
from admob_sandbox.faults import html_reply
from admob_sandbox.fields import REPORTS
from admob_sandbox.messages import ApiError, Reply, Request, json_reply
from admob_sandbox.oauth import READONLY_SCOPE, REPORT_SCOPE, Login, OAuth
from admob_sandbox.reports import Reports
from admob_sandbox.routes import ROUTES

COMMON_PARAMETERS = ("alt", "prettyPrint", "quotaUser", "$.xgafv")
LIMITED_KINDS = ("mediation_groups", "ad_unit_mappings")
UNAUTHENTICATED = (
    "Request is missing required authentication credential. Expected OAuth 2 access token, login cookie or other "
    "valid authentication credential. See https://developers.google.com/identity/sign-in/web/devconsole-project."
)
NO_QUOTA_PROJECT = (
    "Your application is authenticating by using local Application Default Credentials. The admob.googleapis.com API "
    "requires a quota project, which is not set by default."
)


class Api:
    def __init__(self, oauth: OAuth, reports: Reports, studios: dict[str, Studio], behaviour: Behaviour) -> None:
        self._oauth, self._reports, self._studios, self._behaviour = oauth, reports, studios, behaviour
        self.is_enabled = True

    def answer(self, request: Request) -> Reply:
        if request.kind == "unknown":
            return html_reply(404, "The requested URL was not found on this server.")
        if request.kind == "token":
            return self._oauth.token(request)
        if request.kind == "consent":
            return self._oauth.consent(request)
        try:
            return self._read(request, self._login(request))
        except ApiError as error:
            return error.reply(request)

    def _login(self, request: Request) -> Login:
        login = self._oauth.live_login(request.access_token)
        if login is None:
            raise ApiError(401, UNAUTHENTICATED)
        if not login.has_quota_project:
            raise ApiError(403, NO_QUOTA_PROJECT, "SERVICE_DISABLED")
        if not (self.is_enabled and login.api_enabled):
            project = login.client_id.partition("-")[0]
            message = f"AdMob API has not been used in project {project} before or it is disabled."
            raise ApiError(403, message, "SERVICE_DISABLED")
        scopes = login.scope.split()
        if READONLY_SCOPE not in scopes and not (REPORT_SCOPE in scopes and ROUTES[request.kind].allows_report_scope):
            raise ApiError(403, "Request had insufficient authentication scopes.", "ACCESS_TOKEN_SCOPE_INSUFFICIENT")
        return login

    def _read(self, request: Request, login: Login) -> Reply:
        for name in request.query:
            if name not in (*COMMON_PARAMETERS, *ROUTES[request.kind].parameters):
                raise ApiError(
                    400, f'Invalid JSON payload received. Unknown name "{name}": Cannot bind query parameter.'
                )
        if request.kind == "accounts":
            listed = [lists.publisher_account(self._studios[login.publisher_id].account)] if login.publisher_id else []
            return json_reply(request, lists.page(request, "account", listed))
        studio = self._studio(request, login)
        if request.kind == "account":
            return json_reply(request, lists.publisher_account(studio.account))
        if not login.has_role or (request.kind in LIMITED_KINDS and studio.account.limited_access):
            raise ApiError(403, "The caller does not have permission")
        if request.kind in REPORTS:
            return self._reports.answer(studio, request)
        key = request.path.rpartition("/")[2]
        items = [item | self._behaviour.more_in_lists for item in lists.LISTS[request.kind](studio, request)]
        return json_reply(request, lists.page(request, key, items))

    def _studio(self, request: Request, login: Login) -> Studio:
        studio = self._studios.get(request.publisher_id or "")
        if studio is None:
            raise ApiError(400, f"Invalid account information in request url: accounts/{request.publisher_id}")
        if request.publisher_id not in (login.publisher_id, *login.also_reads):
            raise ApiError(401, UNAUTHENTICATED)
        return studio
