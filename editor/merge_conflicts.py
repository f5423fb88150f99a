"""What two people changed in different ways, and how that is put to the one who saves second."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from editor.changes.differences import form_of, kind_title, names_in
from editor.changes.wording import ANY_FIELD, Field, Wording
from editor.merge_rows import NEW_ROW
from runtime.engine.flowfile import FileNode, FlowFile
from runtime.engine.formulas.words import Words
from runtime.engine.settings import FlowSettings, StepSettings
from runtime.engine.values import Value, dump_json
from runtime.nodes import kinds
from runtime.review import review

Side: TypeAlias = Literal["mine", "theirs"]
Path: TypeAlias = tuple[str, ...]

_REMOVED = "Removed"


@dataclass(frozen=True)
class Conflict:
    """Both changed the same thing in different ways. A side that removed it has None."""

    path: Path
    mine: Value
    theirs: Value
    subject: str = ""
    in_words: dict[Side, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return dump_json(self.path).decode()


def explained(conflicts: Sequence[Conflict], mine: FlowFile, theirs: FlowFile, workspace_id: int) -> list[Conflict]:
    """The conflicts, each with its subject and its two sides in the words of the editor's forms and cards."""
    explainer = _Explainer(mine, theirs, workspace_id)
    return [explainer.explained(conflict) for conflict in conflicts]


def _group(label: str, fields: Sequence[Field]) -> Field:
    return {**ANY_FIELD, "label": label, "fields": fields}


class _Explainer:
    def __init__(self, mine: FlowFile, theirs: FlowFile, workspace_id: int) -> None:
        self.nodes = {node.node_id: node for node in (*theirs.nodes, *mine.nodes)}
        self.cards = review(theirs, workspace_id).cards | review(mine, workspace_id).cards
        self.titles = {node_id: node.label or kind_title(node) for node_id, node in self.nodes.items()}
        names = names_in(workspace_id)
        self.wording = Wording(Words(self.titles, names), names)

    def explained(self, conflict: Conflict) -> Conflict:
        sides: dict[Side, Value] = {"mine": conflict.mine, "theirs": conflict.theirs}
        match conflict.path:
            case ("edges", source, port):
                labels = {each["name"]: each["label"] for each in self.cards[source]["ports"]}
                route = "" if port == "next" else f" ({labels.get(port, port)})"
                subject = f"What comes after “{self.titles[source]}”{route}"
                words = {side: self._targets(targets) for side, targets in sides.items()}
            case ("nodes", node_id):
                subject, kept = self.titles[node_id], f"Kept, with changes\n{self.cards[node_id]['summary']}"
                words = {side: _REMOVED if node is None else kept for side, node in sides.items()}
            case ("notes", *_):
                subject = "A note"
                words = {s: self._value(ANY_FIELD, v["text"] if isinstance(v, dict) else v) for s, v in sides.items()}
            case _:
                subject, setting = self._setting_at(conflict.path)
                words = {side: self._value(setting, value) for side, value in sides.items()}
        return replace(conflict, subject=subject, in_words=words)

    def _targets(self, node_ids: list[str]) -> str:
        cards = [(self.titles[each], self.cards[each]["summary"]) for each in node_ids]
        return "\n".join(rule if rule.startswith(title) else f"“{title}”: {rule}" for title, rule in cards) or "Nothing"

    def _value(self, setting: Field, value: Value) -> str:
        if value is None:
            return _REMOVED
        is_one_row = isinstance(value, dict) and setting["widget"] == "rules"
        return "\n".join(self.wording.lines(setting, [value] if is_one_row else value)) or "Empty"

    def _setting_at(self, path: Path) -> tuple[str, Field]:
        if path[0] == "nodes":
            labels, setting, names = [self.titles[path[1]]], _node_form(self.nodes[path[1]]), path[2:]
        else:
            labels, names = ["The flow"], path
            setting = _group("", [{**_group("Settings", form_of(FlowSettings)), "name": "settings"}])
        is_in_row = False
        for name in names:
            if setting["widget"] in {"list", "rules"} and not is_in_row:
                labels.append(name.removeprefix(NEW_ROW))
                is_in_row = True
            elif inner := next((each for each in setting["fields"] if each["name"] == name), None):
                labels.append(inner["label"])
                setting, is_in_row = inner, False
            else:
                labels.append(name)
        return " › ".join(filter(None, labels)), setting


def _node_form(node: FileNode) -> Field:
    parts = {
        "config": _group("", form_of(kinds().get(node.type))),
        "label": _group("Name", []),
        "type": _group("Kind of node", []),
        "pin": _group("Pinned result", []),
    }
    return _group("", [*({**part, "name": name} for name, part in parts.items()), *form_of(StepSettings)])
