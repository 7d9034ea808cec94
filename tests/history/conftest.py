import pytest

from tests.history.repos import Repo


@pytest.fixture
def clone(tmp_path):
    return Repo(tmp_path / "clone")
