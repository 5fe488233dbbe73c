import pytest

from integration_tests.pipeline.running import User


@pytest.fixture
def user(request, tmp_path):
    if getattr(request, "param", "duckdb") == "postgres":
        return User(tmp_path, request.getfixturevalue("postgres_url"))
    return User(tmp_path)
