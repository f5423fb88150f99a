from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind
from runtime.engine.scope import Scope
from runtime.engine.templates import Pairs, Templates, typed_pairs
from runtime.engine.values import Value
from runtime.nodes.patching import names_with, with_fields
from runtime.nodes.table_settings import EXAMPLE_TABLE, TableNode
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.tables import Search, Tables


async def _find(search: Search, attempt: Attempt) -> Value:
    return await attempt.use(Tables).find(search)


class FindRows(TableNode):
    kind = Kind(
        type="FIND_ROWS",
        title="Find rows",
        group="Tables",
        icon="table-2",
        waits=True,
        sample_result=[{}],
        summary="Look rows up in one of your tables",
        help="Finds the rows whose columns have the values you give, oldest first, and adds them to the data. Text "
        "must be spelt exactly alike, and an empty value finds empty cells. With no columns chosen it finds every "
        "row. For other comparisons, follow it with a Filter. It only reads, so it is safe to repeat.",
        synonyms=("look up", "lookup", "search", "get rows", "read table", "select", "query", "vlookup", "database"),
        example=Example(
            "Look a customer up by address.",
            {"table": EXAMPLE_TABLE, "where": {"Email": "{{ payload.email }}"}, "take": "first"},
            {"email": "ada@example.com"},
        ),
    )

    where: Annotated[Pairs, Form("Rows in which", "column_values", "Leave it empty to find every row.")] = {}
    take: Annotated[
        Literal["all", "first"], Form("Take", "choice", choices={"all": "All of them", "first": "The first one"})
    ] = "all"
    limit: Annotated[
        int | None,
        Field(ge=1, le=1_000_000),
        Form("At most", "number", placeholder="No limit", advanced=True, show_if={"take": ["all"]}),
    ] = None
    into: Annotated[
        str, Form("Put it in the field", "plain", "If left empty: “rows”, or “row” for the first one.", advanced=True)
    ] = ""

    @classmethod
    def own_ports(cls, config: Mapping[str, Value]) -> Mapping[str, str]:
        return {"found": "Found", "missing": "Not found"} if config.get("take") == "first" else cls.kind.ports

    @property
    def _field(self) -> str:
        return self.into or ("row" if self.take == "first" else "rows")

    def columns_named(self) -> Iterator[tuple[str, str]]:
        return (("where", name) for name in typed_pairs(self.where))

    def compile(self, templates: Templates) -> Act:
        where, limit = templates.pairs(self.where), 1 if self.take == "first" else self.limit

        def act(scope: Scope) -> Steps:
            search = Search(table=self.table, where=where(scope), limit=limit)
            rows = yield Call(_find, search, "Find rows in a table", safe_to_repeat=True, only_reads=True)
            if self.take == "all":
                return with_fields(NEXT, scope.payload, {self._field: rows})
            if not rows:
                return "missing", scope.payload, None
            return with_fields("found", scope.payload, {self._field: rows[0]})

        return act

    def describe(self, words: Words) -> str:
        find = f"Find {'the first row' if self.take == 'first' else 'all rows'}"
        if isinstance(self.where, str):
            return f"{find} like {words(self.where)}"
        rules = " and ".join(f"{name} is {words(value) or 'empty'}" for name, value in self.where.items())
        return find + (rules and f" in which {rules}")

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return incoming if port == "missing" else names_with(self._field, port, incoming)
