"""The API's ways of saying no, or not just now."""

from collections.abc import Iterator
from contextlib import contextmanager

from rest_framework.exceptions import APIException

from runtime.store.crowding import RETRY_AFTER_SECONDS, Crowded
from runtime.store.starting import NOT_STORED, DiskFull, check_room
from runtime.store.threads import UNAVAILABLE


class Conflict(APIException):
    status_code = 409


class NotStored(APIException):
    status_code = 503
    wait = RETRY_AFTER_SECONDS  # DRF sends this as Retry-After.


@contextmanager
def storing() -> Iterator[None]:
    try:
        check_room()
        yield
    except DiskFull as error:
        raise NotStored(str(error)) from None
    except Crowded as error:
        refusal = NotStored(str(error))
        refusal.status_code = error.status
        raise refusal from None
    except UNAVAILABLE:
        raise NotStored(NOT_STORED) from None
