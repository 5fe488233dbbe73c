import json
import os
import stat
from pathlib import Path

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.common.config import load_config, read_config_file, write_config
from admob_pipeline.warehouse import Warehouse
from source_admob.config import mask
from source_admob.config.files import MAX_FILE_BYTES

LOGIN = {"client_id": "a", "client_secret": "b", "refresh_token": "c"}


def cleaned(path, **settings):
    path.write_text(json.dumps(LOGIN | settings))
    return load_config(path)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_is_read_as_editors_and_powershell_save_it(path, encoding):
    path.write_text('{"note": "Zoë"}\r\n', encoding=encoding)
    assert read_config_file(path) == {"note": "Zoë"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"refresh_token": "hunter2",}', "line 1, column 2"),
        (b'{"refresh_token": "hunter2\xe9"}', "UTF-8"),
        (b'["hunter2"]', "a JSON object"),
        (b"", "isn't valid JSON"),
        (b"[" * 100_000, "endless"),
        (b" " * MAX_FILE_BYTES + b"{}", "larger than the limit"),
        (b'{"refresh_token": "hunter2", "refresh_token": "b"}', "twice"),
    ],
    ids=["comma", "latin-1", "list", "empty", "deep", "huge", "twice"],
)
def test_a_bad_config_is_explained_without_its_content(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(AdmobError, match=cause) as raised:
        read_config_file(path)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(("value", "hours"), [(None, 4), ("", 4), (" ", 4), (" 6\n", 6), ("0.5", 0.5), (24, 24)])
def test_the_frequency_is_read_as_people_write_it(path, value, hours):
    assert cleaned(path, sync_frequency_hours=value)["sync_frequency_hours"] == hours


@pytest.mark.parametrize("value", [0, -1, "0", "nan", "inf", 1e99, "4h", True, [4]])
def test_an_impossible_frequency_is_refused_by_name(path, value):
    with pytest.raises(AdmobError, match="sync_frequency_hours"):
        cleaned(path, sync_frequency_hours=value)


@pytest.mark.parametrize("use", [read_config_file, lambda path: write_config(path, {}), Warehouse.parse])
def test_a_home_folder_that_does_not_exist_is_named(use):
    with pytest.raises(AdmobError, match="no home folder for ~no-such-user in"):
        use(Path("~no-such-user/file"))


def test_a_failed_write_is_private_throughout_and_leaves_the_old_config(path, monkeypatch):
    path.write_text("{}")
    modes = []

    def full_disk(descriptor):
        modes.append(stat.S_IMODE(os.fstat(descriptor).st_mode))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(AdmobError, match="No space left"):
        write_config(path, {"refresh_token": "new"})

    assert modes == [0o600]
    assert path.read_text() == "{}"
    assert list(path.parent.iterdir()) == [path]


def test_writing_through_a_link_changes_the_file_that_it_points_to(path, tmp_path):
    link = tmp_path / "link.json"
    link.symlink_to(path)

    write_config(link, {"note": "Zoë \ud83d"})

    assert link.is_symlink()
    assert json.loads(path.read_bytes()) == {"note": "Zoë \ud83d"}


def test_a_newline_pasted_into_a_token_is_read_as_the_connector_reads_it(path):
    path.write_text(json.dumps(LOGIN).replace('"c"', '"c\n"'))
    assert load_config(path)["refresh_token"] == "c"


def test_secrets_are_masked_even_inside_a_string_of_json(path):
    cleaned(path, client_secret=" hunter2-hunter2\n", additional_credentials='[{"refresh_token": "1//token"}]')

    assert mask("hunter2-hunter2 and 1//token") == "**** and ****"
