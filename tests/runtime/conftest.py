import pytest

_ALIKE_AT_EVERY_SIZE = {"test_calls.py", "test_address_secrets.py"}
"""What a call sends and shows depends on neither the database nor the broker."""


def pytest_generate_tests(metafunc):
    if "size_of_installation" in metafunc.fixturenames:
        is_alike = metafunc.definition.path.name in _ALIKE_AT_EVERY_SIZE
        sizes = ["redis"] if is_alike else ["memory", "redis", "postgres"]
        metafunc.parametrize("size_of_installation", sizes, scope="module")


@pytest.fixture(scope="module")
def circus(size_of_installation, shared_installation):
    """The rules of a run hold at all three sizes."""
    return shared_installation(size_of_installation)
