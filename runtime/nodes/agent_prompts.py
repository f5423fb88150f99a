"""An Agent's prompt: its text, and the files that its formulas give."""

from collections.abc import Callable

from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.formulas.fields import Formula
from runtime.engine.scales import too_large
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import MAX_JSON_BYTES, FileText, Value, as_text
from runtime.outgoing.files import FILE_KEY, is_file, not_a_file

_WRITTEN_REFERENCE = f'{{"{FILE_KEY}":'


def with_files_named(value: Value, name_file: Callable[[dict[str, Value]], str]) -> Value:
    """The value with words in place of each file, whose reference would tell a model nothing."""
    if is_file(value):
        return name_file(value)
    if isinstance(value, dict):
        return {name: with_files_named(field, name_file) for name, field in value.items()}
    return [with_files_named(member, name_file) for member in value] if isinstance(value, list) else value


def attach(files: list[Value], reference: dict[str, Value]) -> str:
    """Adds the file to `files`, and gives the words that stand for it."""
    if reference not in files:
        files.append(reference)
    return f"(the attached file “{as_text(reference.get('name'))}”)"


def compile_prompt(source: str, templates: Templates) -> Callable[[Scope, list[Value]], str]:
    """What it returns gives the text, and adds the files to the list."""
    pieces = templates.pieces(source)

    def prompt_of(scope: Scope, files: list[Value]) -> str:
        text = ""
        for piece in pieces:
            text += piece if isinstance(piece, str) else _filled_in(piece, scope, files)
            if len(text) > MAX_JSON_BYTES:
                raise too_large()
        return text

    return prompt_of


def _filled_in(formula: Formula, scope: Scope, files: list[Value]) -> str:
    value = formula(scope)
    if isinstance(value, FileText) and value.is_binary:
        raise not_a_file(value)
    if _WRITTEN_REFERENCE not in (text := paid_text(scope, value)):
        return text
    if isinstance(value, str):
        raise StepError("a formula in the prompt turns a file into text, which loses its content; pick the file itself")
    return as_text(with_files_named(value, lambda reference: attach(files, reference)))
