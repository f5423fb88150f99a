from typing import Annotated, Literal

from pydantic import Field, field_validator

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import ConnectionId, Connections, connection_form
from runtime.outgoing.credentials.servers import Database
from runtime.outgoing.databases import Query, run_query


class Sql(Node):
    kind = Kind(
        type="SQL",
        title="Database query",
        group="Fetch",
        icon="database-zap",
        calls_out=True,
        summary="Read or change rows in PostgreSQL or MySQL",
        help="Runs one SQL statement. A formula in it is always sent as a value and never as SQL, also inside quotes, "
        "and a list works after IN. “Read rows” cannot change anything, is safe to repeat, and sends the list of "
        "rows. “Change data” sends how many rows were “changed”, and any “rows” that came back; it is never run "
        "twice, unless you mark it as safe to repeat.",
        synonyms=("sql", "postgres", "postgresql", "mysql", "mariadb", "select", "insert", "update", "query"),
        example=Example(
            "Find a customer's orders.",
            {"connection": "CONNECTION-ID", "sql": "SELECT * FROM orders WHERE customer = {{ payload.customer }}"},
            {"customer": "00417"},
        ),
    )

    connection: Annotated[ConnectionId, connection_form("Database", Database)]
    action: Annotated[
        Literal["read", "change"], Form("What to do", "choice", choices={"read": "Read rows", "change": "Change data"})
    ] = "read"
    sql: Annotated[
        str,
        Field(min_length=1),
        Form(
            "SQL",
            "text",
            "Fields that you put in are sent safely, as values.",
            "SELECT * FROM orders",
            expects="long_text",
        ),
    ]
    max_rows: Annotated[
        int,
        Field(ge=1, le=1_000_000),
        Form("Most rows", "number", "With more, the step fails rather than lose rows.", advanced=True),
    ] = 10_000
    repeat_safe: Annotated[
        bool,
        Form(
            "Safe to repeat",
            "toggle",
            "Switch on if running this statement twice does no harm.",
            advanced=True,
            show_if={"action": ["change"]},
        ),
    ] = False

    @field_validator("sql")
    @classmethod
    def _is_text(cls, sql: str) -> str:
        if "\0" in sql:
            raise ValueError("It holds an invisible character that no database takes. Type it again.")
        return sql

    def compile(self, templates: Templates) -> Act:
        texts, formulas, may_change = [""], [], self.action == "change"
        for piece in templates.pieces(self.sql):
            if isinstance(piece, str):
                texts[-1] += piece
            else:
                formulas.append(piece)
                texts.append("")
        summary = shorten(" ".join("…".join(texts).split()), 200)

        async def perform(request: Value, attempt: Attempt) -> Value:
            connection = await attempt.use(Connections).open(self.connection, Database)
            query = Query(texts, request["values"], may_change, self.max_rows, request["timeZone"])
            result = await run_query(connection, query, attempt)
            return result if may_change else result["rows"]

        def act(scope: Scope) -> Steps:
            checked_json(values := [formula(scope) for formula in formulas])
            request = {"connection": self.connection, "sql": self.sql, "values": values, "timeZone": str(scope.zone)}
            result = yield Call(perform, request, summary, not may_change or self.repeat_safe, changes=may_change)
            if result is None:  # The editor's preview, which asks no database.
                result = {"changed": 0, "rows": []} if may_change else []
            return NEXT, result, None

        return act

    def describe(self, words: Words) -> str:
        return shorten(" ".join(words(self.sql).split()), 120)
