"""How two fillings of a form differ, in the words that the form and the cards use."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import TypeAlias

from editor.changes.parts import is_same
from runtime.engine.errors import BadFormula
from runtime.engine.formulas.words import Words
from runtime.engine.redaction import MASK
from runtime.engine.rules import COMPARISONS
from runtime.engine.values import Value, as_text, dump_json, is_empty, shorten

Field: TypeAlias = Mapping[str, Value]
"""As `describe_form` gives it."""

_HIDDEN = "a hidden value"
_SHOWN_CHARACTERS = 2000
_MOST_ALIGNED_ROWS = 200
_WITH_FORMULAS = {"text", "value", "json", "pairs"}
_NAMING = {"connection", "table", "flow"}
ANY_FIELD: Field = {"widget": "plain", "default": None, "choices": [], "fields": []}


@dataclass(frozen=True)
class Setting:
    label: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Wording:
    words: Words
    names: Mapping[str, str]
    """Of the workspace's connections, tables and flows, by their ids."""

    def compare(self, form: Sequence[Field], before: Value, after: Value, within: str = "") -> Iterator[Setting]:
        old, new = (each if isinstance(each, dict) else {} for each in (before, after))
        fields = {field["name"]: field for field in form}
        for name in {**fields, **new, **old}:
            field = fields.get(name) or {**ANY_FIELD, "label": name}
            was, now = (field["default"] if each.get(name) is None else each[name] for each in (old, new))
            if before is None or after is None:  # Of something that came or went whole, only what was filled in.
                if is_same(was, now):
                    continue
                was, now = None if before is None else was, None if after is None else now
            yield from self._field(field, within + field["label"], was, now)

    def lines(self, field: Field, value: Value) -> Iterator[str]:
        """One value by itself: a line for each of its rows or settings."""
        if isinstance(value, dict) and field["fields"]:
            settings = self.compare(field["fields"], None, value)
        else:
            settings = self._field(field, "", None, value)
        for setting in settings:
            label = setting.label.lstrip(", ›")
            yield f"{label}: {setting.after}" if label else as_text(setting.after)

    def _field(self, field: Field, label: str, before: Value, after: Value) -> Iterator[Setting]:
        if is_same(before, after):
            return
        shapes = {type(each) for each in (before, after) if each is not None}
        if shapes == {list} and (field["fields"] or field["widget"] == "rules"):
            yield from self._rows(field, label, before or [], after or [])
        elif shapes == {dict} and field["fields"]:
            if before is None or after is None:
                yield Setting(label, *(("Off", "On") if before is None else ("On", "Off")))
            yield from self.compare(field["fields"], before, after, f"{label} › ")
        elif shapes == {dict}:
            old, new = before or {}, after or {}
            for name in new | old:
                yield from self._field(field, f"{label} › {shorten(name, 60)}", old.get(name), new.get(name))
        else:
            was, now = self._say(field, before), self._say(field, after)
            if was == now == _HIDDEN:
                now = "another hidden value"
            elif was == now or "a formula" in f"{was}{now}":  # Words leave things out, and must not hide a change.
                was, now = _as_typed(before), _as_typed(after)
            if was or now:
                yield Setting(label, *_around_the_change(was, now))

    def _rows(self, field: Field, label: str, before: list[Value], after: list[Value]) -> Iterator[Setting]:
        """A row that is put in does not make all those below it differ."""
        spans = [("replace", 0, len(before), 0, len(after))]
        if max(len(before), len(after)) <= _MOST_ALIGNED_ROWS:
            spans = [*SequenceMatcher(None, [*map(dump_json, before)], [*map(dump_json, after)]).get_opcodes()]
        for _, old_start, old_end, new_start, new_end in spans:
            for offset, (was, now) in enumerate(zip_longest(before[old_start:old_end], after[new_start:new_end])):
                number = (old_start if now is None else new_start) + offset + 1
                row = label if max(len(before), len(after)) == 1 else f"{label}, row {number}"
                if field["widget"] == "rules":
                    yield from self._rule(row, was, now)
                else:
                    yield from self.compare(field["fields"], was, now, f"{row} › ")

    def _rule(self, label: str, before: Value, after: Value) -> Iterator[Setting]:
        def sentence(rule: Value, *, in_words: bool) -> str | None:
            if not (isinstance(rule, dict) and (comparison := COMPARISONS.get(as_text(rule.get("op", "="))))):
                return _as_typed(rule)
            sides = [rule.get("left"), rule.get("right") if comparison.needs_value else None]
            left, right = (self._in_words(side) if in_words and isinstance(side, str) else side for side in sides)
            return f"{as_text(left)} {comparison.label} {as_text(right)}".strip()

        for in_words in (True, False):
            was, now = sentence(before, in_words=in_words), sentence(after, in_words=in_words)
            if was != now and not (in_words and "a formula" in f"{was}{now}"):
                yield Setting(label, *_around_the_change(was, now))
                return

    def _say(self, field: Field, value: Value) -> str | None:
        if is_empty(value):
            return None
        if isinstance(value, bool) and field["widget"] == "toggle":
            return "On" if value else "Off"
        if isinstance(value, list) and not any(isinstance(each, dict | list) for each in value):
            return ", ".join(self._say(field, each) or "" for each in value)
        if MASK in (text := as_text(value)):
            is_address = field.get("name") == "url" and field["widget"] == "text"
            return text if is_address else _HIDDEN
        if field["widget"] in _NAMING:
            return self.names.get(text, "one that is not in this workspace")
        chosen = next((choice["label"] for choice in field["choices"] if choice["value"] == text), None)
        return chosen or (self._in_words(text) if field["widget"] in _WITH_FORMULAS else text)

    def _in_words(self, template: str) -> str:
        with suppress(BadFormula):
            return self.words(template)
        return template


def _as_typed(value: Value) -> str | None:
    return None if is_empty(value) else as_text(value)


def _around_the_change(before: str | None, after: str | None) -> tuple[str | None, str | None]:
    """Long texts are cut so that the place where they part is shown."""
    start = 0
    if before and after and max(len(before), len(after)) > _SHOWN_CHARACTERS:
        shared = next((at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), None)
        start = max((min(len(before), len(after)) if shared is None else shared) - _SHOWN_CHARACTERS // 10, 0)

    def cut(text: str | None) -> str | None:
        return text and ("…" if start else "") + shorten(text[start:], _SHOWN_CHARACTERS)

    return cut(before), cut(after)
