"""What a sentence calls an app, an ad unit or an ad source."""

from functools import cached_property

from admob_pipeline.marts.apps import App, read_apps
from admob_pipeline.marts.days import mart
from admob_pipeline.warehouse import Session


class Names:
    """Each is read when it is first needed, and once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._ad_sources: dict[str, str] = {}
        self._ad_units: dict[str, str] = {}

    @cached_property
    def apps(self) -> dict[str, App]:
        return read_apps(self._session)

    def app(self, app_id: str) -> str:
        return self.apps[app_id].label if app_id in self.apps else app_id

    def ad_source(self, ad_source_id: str) -> str:
        if ad_source_id not in self._ad_sources:
            query = f"select ad_source_name from {mart('ad_source_report')} where ad_source_id = %s limit 1"
            rows = self._session.query(query, ad_source_id)
            self._ad_sources[ad_source_id] = (rows[0]["ad_source_name"] if rows else None) or ad_source_id
        return self._ad_sources[ad_source_id]

    def ad_unit(self, ad_unit_id: str) -> str:
        """With its app, since apps often have ad units of the same name."""
        if ad_unit_id not in self._ad_units:
            query = f"select ad_unit_name, app_id from {mart('ad_unit_report')} where ad_unit_id = %s limit 1"
            rows = self._session.query(query, ad_unit_id)
            name = f"{rows[0]['ad_unit_name'] or ad_unit_id} of {self.app(rows[0]['app_id'])}" if rows else ad_unit_id
            self._ad_units[ad_unit_id] = f"the ad unit {name}"
        return self._ad_units[ad_unit_id]
