"""Downtime without waiting for it."""


def wind_back(circus, flows, seconds):
    """Leaves the flows' schedules as they would be if Circus had stopped that long before their next times."""
    ids = ", ".join(f"'{flow['id'].replace('-', '')}'" for flow in flows)
    statement = f"UPDATE triggers_timetable SET next_at = next_at - {seconds} WHERE flow_id IN ({ids})"
    with circus.database() as database:
        assert database.execute(statement).rowcount == len(flows)
        database.commit()
