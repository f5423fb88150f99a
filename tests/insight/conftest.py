import pytest


@pytest.fixture(scope="module", params=["redis", "postgres"])
def circus(request, shared_installation):
    """Each database builds the index in its own way."""
    return shared_installation(request.param)
