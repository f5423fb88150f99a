"""Finding runs, and looking into the index behind them."""

from urllib.parse import urlencode

from tests.support.waiting import until


def found(client, **filters):
    """Two to a page, so that every search is paged too."""
    return [run["id"] for run in client.every(f"runs/?{urlencode({'limit': 2, **filters})}")]


def newest_first(*runs):
    return sorted((run["id"] for run in runs), reverse=True)


def count_in(circus, rows):
    with circus.database() as database:
        return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def wait_for_index(circus):
    ended = "insight_unindexed JOIN runtime_run USING (id) WHERE ended_at IS NOT NULL"
    until(lambda: not count_in(circus, ended), 90)
