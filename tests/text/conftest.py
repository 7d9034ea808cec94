import pytest

from tracebridge.settings import Settings
from tracebridge.text.loading import load_analyzer


@pytest.fixture(scope="session")
def model():
    """The default vectors, where this machine has them."""
    vectors = load_analyzer(Settings.model_construct(), download=False).vectors
    if vectors is None:
        pytest.skip("the default word vectors are not downloaded")
    return vectors
