"""A sub flow's input as it is stored: JSON for people to see and search, and in its context what JSON must not hold."""

from runtime.engine.file_texts import bytes_in, with_bytes
from runtime.engine.plan import Plan
from runtime.engine.values import Value, dump_json, load_json
from runtime.requests import revealed_request
from runtime.secrets import decrypt, encrypt

OF_THE_INPUT = ("request", "credentials", "unmaskedInput", "bytes")
"""The parts of a run's context that go wherever its input goes."""


def stored_input(given: Value, callers_context: dict[str, Value], callers_plan: Plan) -> tuple[bytes, dict[str, Value]]:
    """A webhook's credentials stay masked in the history of a sub flow that is handed them."""
    whole, context = dump_json(given), {}
    shown = revealed_request(callers_context, callers_plan)[1].json(whole)
    if shown != whole:
        context = {"credentials": callers_context["credentials"], "unmaskedInput": encrypt(whole.decode())}
    return shown, context | ({"bytes": found} if (found := bytes_in(given)) else {})


def real_input(shown_json: str, context: dict[str, Value]) -> Value:
    unmasked = decrypt(context["unmaskedInput"]) if "unmaskedInput" in context else None
    given = load_json(unmasked or shown_json)
    return with_bytes(given, context["bytes"]) if "bytes" in context else given
