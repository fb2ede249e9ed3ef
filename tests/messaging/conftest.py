import pytest

from tests.messaging.receiver import receiving


@pytest.fixture
def receiver(settings):
    with receiving(settings) as found:
        yield found
