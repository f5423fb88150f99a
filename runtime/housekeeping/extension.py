import time

from django.utils import timezone

from accounts.mail_gates import MAIL_GATES
from runtime.extending import chore, on_start
from runtime.housekeeping.disk import shrink_file
from runtime.housekeeping.retention import apply_retention
from runtime.housekeeping.retries import refuse_if_erased
from runtime.housekeeping.standby import refuse_calls_until_on, refuse_mail_until_on
from runtime.outgoing.attempts import GATES

_SPARE_PAGES = 256
_REST_FACTOR = 20
_LONGEST_REST_SECONDS = 600

on_start(refuse_if_erased)
GATES.append(refuse_calls_until_on)
MAIL_GATES.append(refuse_mail_until_on)


@chore(seconds=30)
def tidy_runs() -> None:
    began = time.monotonic()
    apply_retention(timezone.now())
    shrink_file(_SPARE_PAGES)
    # Looking through a million runs takes seconds, so the larger the history, the rarer the look.
    time.sleep(min((time.monotonic() - began) * _REST_FACTOR, _LONGEST_REST_SECONDS))
