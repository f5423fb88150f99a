"""Start's fields as a page asks for them, with what was typed and what is wrong with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from runtime.engine.errors import StepError
from runtime.engine.formulas.spelling.typed import Unclear, read_date, read_number
from runtime.engine.values import Value
from runtime.nodes.start import InputField

MAX_TEXT_CHARACTERS = 100_000

_MOST_RADIO_BUTTONS = 5
_ASKING = {"file": "Choose a file.", "choice": "Choose one.", "boolean": "Choose yes or no."}


@dataclass
class Question:
    field: InputField
    id: str
    typed: str = ""
    upload: "UploadedFile[bytes] | None" = None
    value: Value = None
    error: str = ""

    @property
    def options(self) -> list[tuple[str, str]]:
        if self.field.type == "boolean":
            return [("yes", "Yes"), ("no", "No")]
        return [(choice, choice) for choice in self.field.choices]

    @property
    def control(self) -> str:
        """A box that is not ticked is no answer, and radio buttons cannot be left again once one is chosen."""
        match self.field.type:
            case "boolean":
                return "radios" if self.field.required else "checkbox"
            case "choice":
                return "radios" if self.field.required and len(self.options) <= _MOST_RADIO_BUTTONS else "select"
            case "long_text" | "list":
                return "textarea"
        return self.field.type

    @property
    def hint(self) -> str:
        return self.field.help or ("One on each line." if self.field.type == "list" else "")

    def answer(self, typed: str, upload: "UploadedFile[bytes] | None") -> None:
        self.typed = typed.replace("\r\n", "\n")
        self.upload = upload if self.field.type == "file" else None
        try:
            self.value = self._meaning(self.typed.strip())
        except Unclear as error:
            self.error = str(error)
        except StepError as error:
            self.error = f"{error.message}."

    def _meaning(self, text: str) -> Value:
        kind = self.field.type
        if self.upload:
            if not self.upload.size:
                raise Unclear(f"“{self.upload.name}” is empty. Choose another file.")
            return None
        if not text or kind == "file":
            if self.field.required:
                raise Unclear(_ASKING.get(kind, "Fill this in."))
            return {"boolean": False, "text": "", "long_text": "", "list": []}.get(kind)
        if len(text) > MAX_TEXT_CHARACTERS:
            raise Unclear(f"This is longer than {MAX_TEXT_CHARACTERS:,} characters. Shorten it.")
        if kind == "list":
            return [line.strip() for line in text.splitlines() if line.strip()]
        return {"number": read_number, "date": read_date}.get(kind, self.field.fit)(text)


def questions_for(fields: Iterable[InputField]) -> list[Question]:
    return [Question(field, f"question-{number}") for number, field in enumerate(fields) if field.type != "object"]


def answer_all(questions: list[Question], typed: Mapping[str, Any], uploads: Mapping[str, Any]) -> None:
    for question in questions:
        name = question.field.name.strip().replace('"', "%22")  # As browsers send it and Django reads it.
        question.answer(typed.get(name, ""), uploads.get(name))
