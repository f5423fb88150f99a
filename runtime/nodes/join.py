from typing import Annotated

from runtime.engine.effects import Act, Gather
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.templates import Templates, one_of

_MODES = {"named": "Each branch's data, by name", "merge": "All their changes together"}


class Join(Node):
    kind = Kind(
        type="JOIN",
        title="Join",
        group="Repeat and wait",
        icon="merge",
        joins=True,
        summary="Wait for parallel branches, then go on as one",
        help="Waits until nothing else can still arrive, then sends one message. It never waits for a branch that was "
        "not taken. It can keep each branch's data under the name of the step it came from, or put all their changes "
        "together; two different changes to one field are then an error. If one step sent several messages, its name "
        "holds the last, and its name with “_all” after it holds the list of them all.",
        synonyms=("merge", "combine", "wait for all", "together", "both", "gather"),
        defaults={"mode": "merge"},
        example=Example("Bring two lookups together.", {"mode": "merge"}, {"id": 7}),
    )

    mode: Annotated[str, one_of(_MODES), Form("Send", "choice", choices=_MODES)] = "named"

    def compile(self, templates: Templates) -> Act:
        mode = templates.choice(self.mode, _MODES)
        return lambda scope: Gather(merge=mode(scope) == "merge")

    def describe(self, words: Words) -> str:
        then = {"merge": ", and merge their changes", "named": ", and keep each by name"}
        return f"Wait for all branches{then.get(self.mode, '')}"
