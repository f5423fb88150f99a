from contextlib import closing

import pytest

from tests.chaos.storm import Storm
from tests.support.servers import Postgres


@pytest.mark.timeout(420)
def test_no_run_is_lost_stuck_repeated_skipped_or_changed():
    with closing(Postgres()) as postgres, closing(Storm(postgres, 1, print)) as storm:
        damage = storm.blow(300)
    assert damage == dict.fromkeys(damage, 0)
