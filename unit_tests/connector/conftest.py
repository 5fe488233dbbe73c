import pytest

from unit_tests.connector.command import Command
from unit_tests.connector.google import Google


@pytest.fixture
def connector(tmp_path, monkeypatch):
    return Command(tmp_path).keep_the_time(monkeypatch)


@pytest.fixture
def google(requests_mock):
    return Google(requests_mock)
