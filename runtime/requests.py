"""A webhook's headers and query. Formulas see its credentials; storage has them encrypted, and history masked."""

from runtime.engine.plan import Plan
from runtime.engine.redaction import MASK, Redactor
from runtime.engine.values import Value, dump_json, load_json
from runtime.outgoing.headers import holds_credential
from runtime.secrets import decrypt, encrypt


def request_context(headers: dict[str, str], query: dict[str, Value]) -> dict[str, Value]:
    credentials = {name: value for name, value in headers.items() if holds_credential(name, value)}
    request = {"headers": headers | dict.fromkeys(credentials, MASK), "query": query}
    return {"request": request} | ({"credentials": encrypt(dump_json(credentials).decode())} if credentials else {})


def revealed_request(context: dict[str, Value], plan: Plan) -> tuple[Value, Redactor]:
    """The request as formulas see it, and what masks its credentials.

    That is for what people are shown, never for what the run works with: the caller chooses these texts, and could
    otherwise blank out any word in a service's reply.
    """
    request = context.get("request")
    if "credentials" not in context or (request and not plan.reads_request):
        return request, Redactor()
    credentials = load_json(decrypt(context["credentials"]) or "{}")
    # A sub flow has no request, only the credentials that its caller may have put in its input.
    return request and request | {"headers": request["headers"] | credentials}, Redactor(
        credentials.values(), is_for_display=True
    )
