import pytest

from tests.core import sign_in


@pytest.fixture(scope="module")
def running_provider():
    provider = sign_in.Provider()
    yield provider
    provider.stop()


@pytest.fixture
def provider(running_provider, settings):
    with sign_in.configured(running_provider, settings):
        yield running_provider
