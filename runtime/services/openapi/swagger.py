"""A Swagger 2 description, rewritten as OpenAPI 3. Its schemas stay where they are, so references still work."""

from contextlib import suppress

from runtime.engine.values import Value
from runtime.services.openapi.schemas import Schemas, Unusable, fields_of, members_of, text_of

_FLOWS = {"accessCode": "authorizationCode", "application": "clientCredentials"}
_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def as_openapi_3(document: dict[str, Value]) -> dict[str, Value]:
    schemas, paths = Schemas(document), {}
    for path, item in fields_of(document.get("paths")).items():
        paths[path] = item
        with suppress(Unusable):  # Reading it meets the same reference, and makes the note.
            paths[path] = _path_item(schemas.followed(item), document, schemas)
    schemes = {name: _scheme(fields_of(each)) for name, each in fields_of(document.get("securityDefinitions")).items()}
    changed = {"servers": [{"url": _address(document)}], "paths": paths, "components": {"securitySchemes": schemes}}
    return document | {"openapi": "3.0.3"} | changed


def _address(document: dict[str, Value]) -> str:
    host, base = text_of(document.get("host")), text_of(document.get("basePath"))
    schemes = members_of(document.get("schemes"))
    return f"{'http' if 'http' in schemes and 'https' not in schemes else 'https'}://{host}{base}" if host else base


def _scheme(scheme: dict[str, Value]) -> dict[str, Value]:
    if scheme.get("type") == "basic":
        return {"type": "http", "scheme": "basic"}
    return scheme | {"flows": {_FLOWS.get(text_of(scheme.get("flow")), "other"): scheme}}


def _path_item(item: dict[str, Value], document: dict[str, Value], schemas: Schemas) -> dict[str, Value]:
    operations = {}
    for method, about in item.items():
        if isinstance(about, dict):
            listed = [*members_of(item.get("parameters")), *members_of(about.get("parameters"))]
            schemas.spend(len(listed))
            inherited = {name: document.get(name) for name in ("consumes", "produces")}
            operations[method] = about | {"parameters": listed}
            with suppress(Unusable):
                operations[method] = _operation(inherited | about, [*map(schemas.followed, listed)], schemas)
    return operations


def _operation(about: dict[str, Value], parameters: list[dict[str, Value]], schemas: Schemas) -> dict[str, Value]:
    consumes, produces = (
        [*map(text_of, members_of(about[name])[:50])] or ["application/json"] for name in ("consumes", "produces")
    )
    replies = {}
    for status, reply in fields_of(about.get("responses")).items():
        with suppress(Unusable):
            schema = schemas.followed(reply).get("schema")
            replies[status] = {"content": _content(produces, schema)} if schema else {}
    outside_body = [each for each in parameters if each.get("in") not in ("body", "formData")]
    return about | {
        "parameters": [each | _style(each) | {"schema": _schema(each)} for each in outside_body],
        "requestBody": _body(parameters, consumes),
        "responses": replies,
    }


def _body(parameters: list[dict[str, Value]], consumes: list[str]) -> Value:
    if whole := next((each for each in reversed(parameters) if each.get("in") == "body"), None):
        required = {"required": whole["required"]} if "required" in whole else {}
        return {"content": _content(consumes, whole.get("schema"))} | required
    if not (fields := {text_of(each.get("name")): each for each in parameters if each.get("in") == "formData"}):
        return None
    required_names = [name for name, field in fields.items() if field.get("required") is True]
    schema = {"properties": {name: _schema(field) for name, field in fields.items()}, "required": required_names}
    has_file = any(field.get("type") == "file" for field in fields.values())
    media_type = _MULTIPART if has_file or (_MULTIPART in consumes and _FORM not in consumes) else _FORM
    encoding = {name: _style(field) for name, field in fields.items()}
    return {"required": bool(required_names), "content": {media_type: {"schema": schema, "encoding": encoding}}}


def _content(media_types: list[str], schema: Value) -> dict[str, Value]:
    return {media_type: {"schema": schema} for media_type in media_types}


def _schema(parameter: dict[str, Value]) -> dict[str, Value]:
    """A parameter holds its schema's keywords itself."""
    return parameter | {"type": "string", "format": "binary"} if parameter.get("type") == "file" else parameter


def _style(parameter: dict[str, Value]) -> dict[str, Value]:
    """A list has commas between its members unless the parameter says otherwise."""
    written = text_of(parameter.get("collectionFormat"))
    is_list = parameter.get("type") == "array"
    return {"style": _STYLES.get(written, "form"), "explode": written == "multi"} if is_list else {}
