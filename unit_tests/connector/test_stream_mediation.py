"""The lists that describe mediation: the exact request, a literal reply and the exact records."""

from unit_tests.connector.mocked_admob import ACCOUNT, PUBLISHER, SYNC_TIME, MockedAdmob, records, warnings

AD_SOURCE = f"{ACCOUNT}/adSources/11198165126854996598"
AD_SOURCES = {"adSources": [{"name": AD_SOURCE, "adSourceId": "11198165126854996598", "title": "Meta (bidding)"}]}
AD_UNIT = f"{ACCOUNT}/adUnits/3333333333"
AD_UNIT_ID = "ca-app-pub-1234567890123456/3333333333"
AD_UNITS = {"adUnits": [{"name": AD_UNIT, "adUnitId": AD_UNIT_ID}]}
NOT_GRANTED = {"error": {"code": 403, "message": "The caller does not have permission", "status": "PERMISSION_DENIED"}}


def test_ad_sources_keep_an_id_past_int64_as_text(requests_mock):
    admob = MockedAdmob(requests_mock)
    admob.get(f"v1beta/{ACCOUNT}/adSources?pageSize=1000", AD_SOURCES)

    assert records(admob.read("ad_sources"), "ad_sources") == [
        {
            "publisher_id": PUBLISHER,
            "name": AD_SOURCE,
            "ad_source_id": "11198165126854996598",
            "title": "Meta (bidding)",
            "synced_at": SYNC_TIME,
        }
    ]


def test_adapters_are_read_under_each_ad_source(requests_mock):
    admob = MockedAdmob(requests_mock)
    setting = {"adapterConfigMetadataId": "118", "adapterConfigMetadataLabel": "Placement ID", "isRequired": True}
    adapter = {
        "name": f"{AD_SOURCE}/adapters/274",
        "adapterId": "274",
        "title": "Meta for Android",
        "platform": "ANDROID",
        "formats": ["BANNER", "REWARDED"],
        "adapterConfigMetadata": [setting],
    }
    admob.get(f"v1beta/{ACCOUNT}/adSources?pageSize=1000", AD_SOURCES)
    admob.get(f"v1beta/{AD_SOURCE}/adapters?pageSize=1000", {"adapters": [adapter]})

    assert records(admob.read("adapters"), "adapters") == [
        {
            "publisher_id": PUBLISHER,
            "name": f"{AD_SOURCE}/adapters/274",
            "ad_source_id": "11198165126854996598",
            "adapter_id": "274",
            "title": "Meta for Android",
            "platform": "ANDROID",
            "formats": ["BANNER", "REWARDED"],
            "adapter_config_metadata": [
                {
                    "adapter_config_metadata_id": "118",
                    "adapter_config_metadata_label": "Placement ID",
                    "is_required": True,
                }
            ],
            "synced_at": SYNC_TIME,
        }
    ]


def test_mediation_groups_have_their_targeting_as_columns_and_their_lines_by_id(requests_mock):
    admob = MockedAdmob(requests_mock)
    line = {"id": "55", "cpmMode": "MANUAL", "cpmMicros": "9500000", "adUnitMappings": {AD_UNIT_ID: "a mapping"}}
    group = {
        "name": f"{ACCOUNT}/mediationGroups/4444444444",
        "mediationGroupId": "4444444444",
        "displayName": "Rewarded in Europe",
        "state": "ENABLED",
        "mediationAbExperimentState": "NOT_RUNNING",
        "targeting": {
            "platform": "IOS",
            "format": "REWARDED",
            "adUnitIds": [AD_UNIT_ID],
            "targetedRegionCodes": ["DE", "FR"],
            "idfaTargeting": "ALL",
        },
        "mediationGroupLines": {"55": line},
    }
    admob.get(f"v1beta/{ACCOUNT}/mediationGroups?pageSize=1000", {"mediationGroups": [group]})

    assert records(admob.read("mediation_groups"), "mediation_groups") == [
        {
            "publisher_id": PUBLISHER,
            "name": f"{ACCOUNT}/mediationGroups/4444444444",
            "mediation_group_id": "4444444444",
            "display_name": "Rewarded in Europe",
            "state": "ENABLED",
            "mediation_ab_experiment_state": "NOT_RUNNING",
            "platform": "IOS",
            "format": "REWARDED",
            "ad_unit_ids": [AD_UNIT_ID],
            "targeted_region_codes": ["DE", "FR"],
            "idfa_targeting": "ALL",
            "mediation_group_lines": {
                "55": {
                    "id": "55",
                    "cpm_mode": "MANUAL",
                    "cpm_micros": "9500000",
                    "ad_unit_mappings": {AD_UNIT_ID: "a mapping"},
                }
            },
            "synced_at": SYNC_TIME,
        }
    ]


def test_ad_unit_mappings_are_read_under_each_ad_unit(requests_mock):
    admob = MockedAdmob(requests_mock)
    mapping = {
        "name": f"{AD_UNIT}/adUnitMappings/6666666666",
        "adapterId": "274",
        "displayName": "Meta high floor",
        "state": "ENABLED",
        "adUnitConfigurations": {"118": "placement-1"},
    }
    admob.get(f"v1/{ACCOUNT}/adUnits?pageSize=1000", AD_UNITS)
    admob.get(f"v1beta/{AD_UNIT}/adUnitMappings?pageSize=1000", {"adUnitMappings": [mapping]})

    assert records(admob.read("ad_unit_mappings"), "ad_unit_mappings") == [
        {
            "publisher_id": PUBLISHER,
            "name": f"{AD_UNIT}/adUnitMappings/6666666666",
            "ad_unit_id": AD_UNIT_ID,
            "adapter_id": "274",
            "display_name": "Meta high floor",
            "state": "ENABLED",
            "ad_unit_configurations": {"118": "placement-1"},
            "synced_at": SYNC_TIME,
        }
    ]


def test_mediation_groups_that_google_has_not_granted_are_empty_with_a_warning(requests_mock):
    admob = MockedAdmob(requests_mock)
    admob.get(f"v1beta/{ACCOUNT}/mediationGroups?pageSize=1000", NOT_GRANTED, status=403)

    output = admob.read("mediation_groups")

    assert output.records == []
    [warning] = warnings(output)
    assert "mediation_groups" in warning
    assert "granted" in warning


def test_ad_unit_mappings_that_google_has_not_granted_are_empty_with_a_warning(requests_mock):
    admob = MockedAdmob(requests_mock)
    admob.get(f"v1/{ACCOUNT}/adUnits?pageSize=1000", AD_UNITS)
    admob.get(f"v1beta/{AD_UNIT}/adUnitMappings?pageSize=1000", NOT_GRANTED, status=403)

    output = admob.read("ad_unit_mappings")

    assert output.records == []
    [warning] = warnings(output)
    assert "ad_unit_mappings" in warning
    assert "granted" in warning
