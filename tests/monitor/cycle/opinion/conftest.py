import pytest

from tests.support.model import MockModel


@pytest.fixture
def model(cleanup):
    mock = MockModel()
    cleanup.callback(mock.close)
    return mock
