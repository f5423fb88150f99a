from typing import Annotated, Literal

from runtime.engine.effects import Act, Gather
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.templates import Templates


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

    mode: Annotated[
        Literal["named", "merge"],
        Form("Send", "choice", choices={"named": "Each branch's data, by name", "merge": "All their changes together"}),
    ] = "named"

    def compile(self, templates: Templates) -> Act:
        gather = Gather(merge=self.mode == "merge")
        return lambda _: gather

    def describe(self, words: Words) -> str:
        return f"Wait for all branches, and {'merge their changes' if self.mode == 'merge' else 'keep each by name'}"
