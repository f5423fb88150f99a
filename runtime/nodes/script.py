from functools import partial
from typing import Annotated

from pydantic import Field, field_validator

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.errors import StepError
from runtime.engine.file_texts import with_bytes_from
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import counted, shorten
from runtime.outgoing.scripts.running import REPORT, run_script
from runtime.outgoing.scripts.translating import translate

MAX_CHARACTERS = 20_000
_ALSO_READABLE = frozenset({"input", "nodes", "loop", "error", "run", "request"})


class Script(Node):
    kind = Kind(
        type="SCRIPT",
        title="Script",
        group="Data",
        icon="code",
        waits=True,
        idle_seconds=10,
        summary="Change the data with a few lines of Python",
        help="The data arrives as “payload”. Change it, or return something else to send on. Fractions are exact "
        "decimals, and what is printed goes to the run's log. A script has no files, network or environment, and is "
        "stopped when it has worked for longer than the step's time limit.",
        synonyms=("code", "python", "function", "program", "custom", "transform", "javascript"),
        example=Example(
            "Add up an order's lines.",
            {"code": 'payload["total"] = sum(line["price"] * line["count"] for line in payload["lines"])'},
            {"lines": [{"price": 20, "count": 3}]},
        ),
    )

    code: Annotated[
        str,
        Field(min_length=1, max_length=MAX_CHARACTERS),
        Form(
            "Python",
            "python",
            "Change payload, or return what to send on.",
            'payload["total"] = payload["price"] * 1.19',
        ),
    ]

    @field_validator("code")
    @classmethod
    def _can_be_read(cls, code: str) -> str:
        translate(code)
        return code

    def compile(self, templates: Templates) -> Act:
        program = translate(self.code)
        perform = partial(run_script, program)
        names = ["payload", *sorted(program.names_read & _ALSO_READABLE)]
        readable = {name: templates.optional_value(f"{{{{ {name} }}}}") for name in names}

        def act(scope: Scope) -> Steps:
            request = {"data": {name: value(scope) for name, value in readable.items()}, "zone": str(scope.zone)}
            # As a call, its result is recorded: a resumed run sees the same, whatever the clock or chance gave it.
            result = yield Call(perform, request, "Run the script", safe_to_repeat=True, only_reads=True)
            if not (isinstance(result, dict) and REPORT in result):
                return NEXT, with_bytes_from(request["data"], result), None
            for line in result["printed"]:
                scope.log(templates.node_id, line)
            if "error" in result:
                raise StepError(**result["error"])
            return NEXT, with_bytes_from(request["data"], result["value"]), None

        return act

    def describe(self, words: Words) -> str:
        lines = [line.strip() for line in self.code.splitlines() if line.strip()]
        if lines and lines[0].startswith("#"):
            return shorten(lines[0].lstrip("# "), 120)
        return f"Run {counted(len(lines), 'line')} of Python"
