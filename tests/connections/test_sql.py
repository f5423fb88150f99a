from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest

from tests.support.connections import connect, postgres_settings, run_step, try_out
from tests.support.flows import flow, node
from tests.support.mariadb import MariaDb
from tests.support.pgbouncer import PgBouncer

SNEAKY = "x'; DROP TABLE people; -- \\' \" %s ? $1 🎪"


@pytest.fixture(scope="module", params=["postgresql", "mysql"])
def server(request, circus):
    if request.param == "mysql":
        with closing(MariaDb("--default-time-zone=+01:00")) as maria:
            yield SimpleNamespace(is_mysql=True, settings=maria.settings, execute=maria.execute)
        return
    url = request.getfixturevalue("postgres").new_database()
    with psycopg.connect(url, autocommit=True) as database:

        def execute(sql):
            cursor = database.execute(sql)
            return cursor.fetchall() if cursor.description else []

        yield SimpleNamespace(is_mysql=False, settings=postgres_settings(url), execute=execute)


@pytest.fixture
def sql(circus, server):
    server.execute("DROP TABLE IF EXISTS people")
    server.execute("CREATE TABLE people (id int PRIMARY KEY, name varchar(99), born date)")
    server.execute("INSERT INTO people VALUES (1, 'Ada', '1815-12-10'), (2, 'O''Neil', NULL), (3, 'Bo', '2000-01-01')")
    connection = connect(circus, "database", **server.settings)

    def run(text, given=None, beside=None, **config):
        return run_step(circus, node("SQL", beside, connection=connection, sql=text, **config), given)["output"]

    run.connection = connection
    return run


def test_a_value_is_stored_as_it_is_with_or_without_quotes_around_its_formula(sql, server):
    text = "INSERT INTO people (id, name) VALUES (4, {{ payload }}), (5, '{{ payload }}'), (6, 'it''s {{ payload }}')"
    assert sql(text, SNEAKY, action="change") == {"changed": 3, "rows": []}
    stored = server.execute("SELECT name FROM people WHERE id > 3 ORDER BY id")
    assert stored == [(SNEAKY,), (SNEAKY,), (f"it's {SNEAKY}",)]


@pytest.mark.parametrize(
    ("condition", "given", "ids"),
    [
        ("name = '{{ payload }}'", "' OR '1'='1", []),
        ("name LIKE '%{{ payload }}%' -- isn't {{ payload }}\n", "'N", [2]),
        ("name LIKE 'A%' /* ' */ AND id = {{ payload }}", "1", [1]),
        ("name LIKE '%{{ payload }}%'", "A_a", []),
        ("name LIKE '{{ payload }}'", "A_a", [1]),
        ("id IN ({{ payload }})", [1, "3"], [1, 3]),
        ("name NOT IN {{ payload }}", ["Ada", SNEAKY], [2, 3]),
        ("id IN ({{ payload }})", [], []),
        ("id NOT IN ({{ payload }})", [], [1, 2, 3]),
        ("born > DATE '{{ payload }}'", "1900-01-01", [3]),
        ("born < {{ payload }} AND id > {{ 0.5 }}", "1900-01-01", [1]),
        ("concat('%', {{ payload }}, {{ '' }}) = '%x' AND id = 1", "x", [1]),
        ("({{ payload.n }} IS NULL OR name = {{ payload.n }}) AND id < 3", {"n": None}, [1, 2]),
        ("id = {{ payload }} * {{ payload }} - 89999", 300, [1]),
        ("left(name, {{ payload }}) = 'Ad'", 2, [1]),
        ("born > DATE {{ payload }}", "1900-01-01", [3]),
        ("born + INTERVAL {{ payload }} DAY = '2000-01-03'", 2, [3]),
        ("id > 0 ORDER BY id LIMIT {{ payload }};", 2, [1, 2]),
    ],
)
def test_formulas_are_bound_wherever_a_value_can_stand(sql, condition, given, ids):
    assert sql(f"SELECT id FROM people WHERE {condition}", given) == [{"id": each} for each in ids]


def test_decimals_long_numbers_and_dates_are_exact(circus, sql, server):
    moment = "datetime(6)" if server.is_mysql else "timestamp"
    server.execute(f"ALTER TABLE people ADD owes decimal(30, 10), ADD big bigint, ADD seen {moment}")
    values = "owes = {{ 12345678901234567890.0123456789 }}, big = {{ 9007199254740993 }}, seen = {{ payload }}"
    sql(f"UPDATE people SET {values}", "2030-03-09T08:07:06.000005", action="change")
    step = node("SQL", connection=sql.connection, sql="SELECT owes, big, born, seen, id, id FROM people WHERE id = 1")
    run = circus.run(flow("start > step > end", step=step, end=node("COMPLETE", message="{{ payload[0] }}")))
    assert run["message"] == (
        '{"owes":12345678901234567890.0123456789,"big":9007199254740993,"born":"1815-12-10",'
        '"seen":"2030-03-09T08:07:06.000005","id":1,"id_2":1}'
    )


def test_reading_cannot_change_anything(sql, server):
    assert "choose “Change data”" in sql("DELETE FROM people")["message"]
    assert "choose “Change data”" in sql("DROP TABLE people")["message"]
    assert "several statements" in sql("COMMIT; DELETE FROM people")["message"]
    assert server.execute("SELECT count(*) FROM people") == [(3,)]


def test_a_formula_cannot_stand_for_a_name(sql, server):
    quote = "`" if server.is_mysql else '"'
    assert "not for a name" in sql(f"SELECT * FROM {quote}{{{{ payload }}}}{quote}", "people")["message"]
    assert sql("SELECT * FROM {{ payload }}", "people")["code"] == "SQL_ERROR"


def test_too_many_rows_fail_rather_than_get_lost_and_are_not_all_fetched(sql):
    assert len(sql("SELECT * FROM people", maxRows=3)) == 3
    endless = ", ".join(f"people p{number}" for number in range(20))
    assert "more than 100 rows" in sql(f"SELECT p1.name FROM {endless}", maxRows=100)["message"]


def test_a_change_gives_back_its_rows_and_a_refusal_gives_the_reason(sql):
    assert sql("DELETE FROM people WHERE id = 1 RETURNING name", action="change")["rows"] == [{"name": "Ada"}]
    assert "uplicate" in sql("INSERT INTO people (id) VALUES (2)", action="change")["message"]


def test_a_slow_query_is_cut_off(sql, server):
    text = f"SELECT {'sleep' if server.is_mysql else 'pg_sleep'}(60)"
    assert sql(text, beside={"timeoutSeconds": 0.3})["code"] == "NODE_TIMEOUT"


def test_the_test_button_says_what_is_wrong(circus, server):
    def message(**changes):
        return try_out(circus, connect(circus, "database", **server.settings | changes))["message"]

    assert message().startswith("Signed in to")
    assert "did not let Circus in" in message(user="stranger")
    assert "secure connection" in message(security="verified")


def test_a_statement_that_begins_with_with_gives_rows_only_if_its_main_part_does(sql, server):
    if server.is_mysql:
        pytest.skip("Only PostgreSQL can change rows inside WITH.")
    moving = "WITH old AS (DELETE FROM people WHERE id = 1 RETURNING *) INSERT INTO people SELECT 9, name FROM old"
    assert sql(moving, action="change") == {"changed": 1, "rows": []}
    locking = "WITH wanted AS (SELECT 9) SELECT name FROM people WHERE id IN (TABLE wanted) FOR UPDATE"
    assert sql(locking, action="change")["rows"] == [{"name": "Ada"}]


def test_a_time_with_a_zone_is_stored_and_compared_as_its_instant_and_stays_as_it_is_in_a_text(sql, server):
    server.execute(f"ALTER TABLE people ADD seen {'datetime(3)' if server.is_mysql else 'timestamptz'}")
    given = "2030-03-09T12:00:00.250+05:00"
    sql("INSERT INTO people (id, name, seen) VALUES (4, {{ payload }}, '{{ payload }}')", given, action="change")
    seen = "2030-03-09T08:00:00.250000" if server.is_mysql else "2030-03-09T07:00:00.250000+00:00"
    assert sql("SELECT name, seen FROM people WHERE id = 4") == [{"name": given, "seen": seen}]
    assert sql("SELECT id FROM people WHERE seen < {{ payload }}", "2030-03-09T07:30:00Z") == [{"id": 4}]
    assert (
        sql("DELETE FROM people WHERE seen < {{ payload }}", "2030-03-09T09:00:00+04:00", action="change")["changed"]
        == 0
    )
    assert sql("UPDATE people SET seen = {{ now() }}, born = {{ now() }}", action="change")["changed"] == 4


def test_postgresql_is_not_left_to_guess_day_and_month(sql, server):
    if server.is_mysql:
        pytest.skip("MySQL takes no date that begins with the day.")
    assert sql("SELECT id FROM people WHERE born > {{ payload }}", "31.12.1999") == [{"id": 3}]
    assert "could be" in sql("UPDATE people SET born = {{ payload }}", "03.04.2030", action="change")["message"]


def test_a_list_is_an_array_where_postgresql_wants_one_and_json_elsewhere(sql, server):
    if server.is_mysql:
        pytest.skip("Only PostgreSQL has arrays.")
    server.execute("ALTER TABLE people ADD tags text[], ADD sizes int[], ADD days date[], ADD raw jsonb")
    given = {"tags": ['a "b", {c}', None, "NULL"], "sizes": [[1, 2], [3, 4]], "days": []}
    columns = ", ".join(f"{name} = {{{{ payload.{name} }}}}" for name in given)
    text = f"UPDATE people SET {columns}, raw = {{{{ payload.tags }}}} WHERE id = 1 RETURNING tags, sizes, days, raw"
    assert sql(text, given, action="change")["rows"] == [given | {"raw": given["tags"]}]
    for listed in ("{{ payload }}", "ARRAY[{{ payload }}]"):
        assert sql(f"SELECT id FROM people WHERE tags && {listed}", ["x", "NULL"]) == [{"id": 1}]
    assert sql("SELECT sum(n) FROM unnest({{ payload }}) AS n", [1, 2.5]) == [{"sum": 3.5}]


def test_changes_go_through_pgbouncer_again_and_again(circus, postgres):
    with closing(PgBouncer(postgres)) as bouncer:
        connection = connect(circus, "database", **postgres_settings(bouncer.url_for(postgres.new_database())))
        for text in ("CREATE TABLE notes (words text)", *["INSERT INTO notes VALUES ({{ payload }})"] * 2):
            run = run_step(circus, node("SQL", connection=connection, sql=text, action="change"), "Hello")
            assert run["status"] == "success", run["message"]


def test_values_can_be_joined_and_multiplied_in_what_is_selected(sql):
    text = "SELECT concat({{ payload.word }}, '!') AS shout, {{ payload.n }} * {{ payload.n }} AS square"
    assert sql(text, {"word": "Tea", "n": 500}) == [{"shout": "Tea!", "square": 250_000}]
