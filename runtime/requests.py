"""A webhook's headers and query. Formulas see its credentials; storage has them encrypted, and history masked."""

from runtime.engine.plan import Plan
from runtime.engine.redaction import MASK, Redactor
from runtime.engine.values import Value, dump_json, load_json
from runtime.outgoing.address_secrets import is_guess
from runtime.outgoing.headers import holds_credential
from runtime.secrets import decrypt, encrypt

_IN_QUERY = "?"
"""Stands before a parameter's name, among the credentials that are stored by their headers' names."""


def request_context(headers: dict[str, str], query: dict[str, Value], webhook_key: str) -> dict[str, Value]:
    """A proxy may repeat the webhook's address in a header, and whoever knows that address can start runs."""
    credentials = {
        name: value for name, value in headers.items() if webhook_key in value or holds_credential(name, value)
    }
    hidden = {name: value for name, value in query.items() if isinstance(value, str) and value and not is_guess(name)}
    request = {"headers": headers | dict.fromkeys(credentials, MASK), "query": query | dict.fromkeys(hidden, MASK)}
    credentials |= {_IN_QUERY + name: value for name, value in hidden.items()}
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
    if request:  # A sub flow has none, only the credentials that its caller may have put in its input.
        in_headers = {name: value for name, value in credentials.items() if name in request["headers"]}
        in_query = {name.removeprefix(_IN_QUERY): credentials[name] for name in credentials if name not in in_headers}
        request = request | {"headers": request["headers"] | in_headers, "query": request["query"] | in_query}
    return request, Redactor(credentials.values(), is_for_display=True)
