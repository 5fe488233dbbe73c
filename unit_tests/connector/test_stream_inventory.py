"""The streams accounts, apps and ad_units: the exact request, a literal reply and the exact records."""

from unit_tests.connector.mocked_admob import ACCOUNT, PUBLISHER, SYNC_TIME, MockedAdmob, records


def test_accounts(requests_mock):
    assert records(MockedAdmob(requests_mock).read("accounts"), "accounts") == [
        {
            "publisher_id": PUBLISHER,
            "name": ACCOUNT,
            "currency_code": "EUR",
            "reporting_time_zone": "Europe/Paris",
            "synced_at": SYNC_TIME,
        }
    ]


def test_apps_are_read_from_every_page_and_named_as_in_the_store_if_they_are_in_one(requests_mock):
    admob = MockedAdmob(requests_mock)
    in_a_store = {
        "name": f"{ACCOUNT}/apps/1111111111",
        "appId": "ca-app-pub-1234567890123456~1111111111",
        "platform": "ANDROID",
        "manualAppInfo": {"displayName": "Pebbles (live)"},
        "linkedAppInfo": {"appStoreId": "com.example.pebbles", "displayName": "Pebble Quest"},
        "appApprovalState": "APPROVED",
    }
    in_no_store = {
        "name": f"{ACCOUNT}/apps/2222222222",
        "appId": "ca-app-pub-1234567890123456~2222222222",
        "platform": "IOS",
        "manualAppInfo": {"displayName": "2048"},
        "appApprovalState": "ACTION_REQUIRED",
    }
    admob.get(f"v1/{ACCOUNT}/apps?pageSize=1000", {"apps": [in_a_store], "nextPageToken": "Cg+/="})
    admob.get(f"v1/{ACCOUNT}/apps?pageToken=Cg%2B%2F%3D&pageSize=1000", {"apps": [in_no_store]})

    assert records(admob.read("apps"), "apps") == [
        {
            "publisher_id": PUBLISHER,
            "name": f"{ACCOUNT}/apps/1111111111",
            "app_id": "ca-app-pub-1234567890123456~1111111111",
            "display_name": "Pebble Quest",
            "platform": "ANDROID",
            "app_store_id": "com.example.pebbles",
            "app_approval_state": "APPROVED",
            "store_display_name": "Pebble Quest",
            "manual_display_name": "Pebbles (live)",
            "synced_at": SYNC_TIME,
        },
        {
            "publisher_id": PUBLISHER,
            "name": f"{ACCOUNT}/apps/2222222222",
            "app_id": "ca-app-pub-1234567890123456~2222222222",
            "display_name": "2048",
            "platform": "IOS",
            "app_approval_state": "ACTION_REQUIRED",
            "manual_display_name": "2048",
            "synced_at": SYNC_TIME,
        },
    ]


def test_ad_units(requests_mock):
    admob = MockedAdmob(requests_mock)
    ad_unit = {
        "name": f"{ACCOUNT}/adUnits/3333333333",
        "adUnitId": "ca-app-pub-1234567890123456/3333333333",
        "appId": "ca-app-pub-1234567890123456~1111111111",
        "displayName": "Extra life",
        "adFormat": "REWARDED",
        "adTypes": ["RICH_MEDIA", "VIDEO"],
    }
    admob.get(f"v1/{ACCOUNT}/adUnits?pageSize=1000", {"adUnits": [ad_unit]})

    assert records(admob.read("ad_units"), "ad_units") == [
        {
            "publisher_id": PUBLISHER,
            "name": f"{ACCOUNT}/adUnits/3333333333",
            "ad_unit_id": "ca-app-pub-1234567890123456/3333333333",
            "app_id": "ca-app-pub-1234567890123456~1111111111",
            "display_name": "Extra life",
            "ad_format": "REWARDED",
            "ad_types": ["RICH_MEDIA", "VIDEO"],
            "synced_at": SYNC_TIME,
        }
    ]
