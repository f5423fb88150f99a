"""A full disk is answered with 503 and named, by the API, by pages and by commands."""

import sqlite3

import pytest
from django.db import OperationalError, connection
from django.test import Client

from accounts.people import ensure_person
from circus import command
from tests.support.flows import flow, stop


@pytest.fixture
def full_database(db):
    """SQLite refuses to grow past this limit with the error that it gives for a full disk."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA max_page_count").fetchone()
        cursor.execute("PRAGMA max_page_count = 1")
    yield
    connection.connection.execute(f"PRAGMA max_page_count = {usual}")


@pytest.mark.django_db(transaction=True)
def test_saving_gets_503_with_the_cause_and_loses_nothing(request):
    (client := Client(raise_request_exception=False)).force_login(ensure_person("ada@example.com", admin=True))
    saved = client.post("/api/v1/flows/", flow("start > end"), "application/json").json()
    request.getfixturevalue("full_database")
    larger = flow("start > end", end=stop(message="x" * 900_000)) | {"revision": saved["revision"]}

    reply = client.put(path := f"/api/v1/flows/{saved['id']}/", larger, "application/json")

    assert (reply.status_code, "Retry-After" in reply) == (503, True)
    assert "disk is full" in reply.json()["detail"]
    assert client.get(path).json()["revision"] == saved["revision"]


def test_a_command_ends_with_the_cause_but_a_faulty_statement_is_no_outage(monkeypatch):
    def serve_with(statements):
        def execute(_):
            with connection.wrap_database_errors:
                sqlite3.connect(":memory:").executescript(statements)

        monkeypatch.setattr("django.core.management.execute_from_command_line", execute)
        monkeypatch.setattr("sys.argv", ["circus", "serve"])
        command.main()

    with pytest.raises(SystemExit, match="The disk is full"):
        serve_with("PRAGMA max_page_count = 1; CREATE TABLE runs (id)")
    with pytest.raises(OperationalError, match="no such table"):
        serve_with("SELECT * FROM runs")
