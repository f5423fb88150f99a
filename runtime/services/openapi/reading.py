"""A description's operations. One that cannot become a node is left out with a note, and the rest are kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from msgspec.structs import replace

from runtime.engine.values import Value, shorten
from runtime.outgoing.addresses import PATH_VALUE
from runtime.outgoing.headers import check_header_name
from runtime.services.openapi import forms
from runtime.services.openapi.documents import BadDescription, read_document
from runtime.services.openapi.schemas import Schemas, Unusable, fields_of, members_of, prose, text_of
from runtime.services.openapi.servers import is_whole, server_note, server_of
from runtime.services.openapi.signing_in import KEY_NAME, Presets, key_preset
from runtime.services.openapi.swagger import as_openapi_3
from runtime.services.operations import Encoding, Input, Operation

MAX_OPERATIONS = 10_000

_MAX_TITLE = 70
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "query", "trace")
_VERBS = {
    "GET": ("get", "find", "list", "read", "fetch"),
    "POST": ("add", "create", "send", "new"),
    "PUT": ("change", "update", "replace"),
    "PATCH": ("change", "update", "edit"),
    "DELETE": ("delete", "remove"),
}
_ENCODINGS: dict[str, Encoding] = {
    r"application/json|\*/\*": "json",
    r".*[/+]json": "json",
    r"application/x-www-form-urlencoded": "form",
    r"multipart/form-data": "multipart",
    r".*": "file",
}
_NOT_INPUTS = frozenset({"accept", "content-type", "content-length", "host", "connection", "transfer-encoding"})


@dataclass
class Description:
    title: str
    version: str
    address: str
    operations: list[Operation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_description(data: bytes, address: str = "") -> Description:
    """`address` overrides the description's own."""
    document = fields_of(read_document(data))
    if "swagger" in document:
        document = as_openapi_3(document)
    if not text_of(document.get("openapi")).startswith("3"):
        raise BadDescription("This is not an OpenAPI description, which has a line such as “openapi: 3.1.0”.")
    own, about = server_of(document), fields_of(document.get("info"))
    if not address and not is_whole(own):
        said = f"only “{shorten(own, 100)}”" if own else "none"
        raise BadDescription(f"Fill in the service's whole address, since the description gives {said}.")
    notes = [note] if not address and (note := server_note(document)) else []
    address = address.rstrip("/") or own
    if own.startswith("/") and address.count("/") == 2 and is_whole(address + own):
        address += own
    description = Description(prose(about.get("title"), 100), prose(about.get("version"), 50), address, [], notes)
    _Reader(document, description).read()
    if not description.operations:
        raise BadDescription(" ".join(["It has no operation that can become a node.", *description.notes[:3]]))
    return description


class _Reader:
    def __init__(self, document: dict[str, Value], description: Description) -> None:
        self.document, self.description, self.schemas = document, description, Schemas(document)
        self.server = server_of(document)
        self.keys: set[str] = set()

    def read(self) -> None:
        notes, entries = self.description.notes, list(islice(self._entries(), MAX_OPERATIONS + 1))
        if len(entries) > MAX_OPERATIONS:
            raise BadDescription(f"It has more than {MAX_OPERATIONS:,} operations. Leave out some paths.")
        securities = [self._security(item[method]) for _, method, item in entries]
        presets = Presets(self.document, self.schemas, self.description.address, securities)
        for path, method, item in entries:
            try:
                self.description.operations.append(self._operation(path, method, item, presets))
            except Unusable as error:
                notes.append(f"{method.upper()} {shorten(path, 100)} is left out, since {error}.")
        notes += (
            f"{shorten(reference, 100)} is not in the file, so what it describes is asked for as plain data."
            for reference in self.schemas.unfollowed
        )

    def _entries(self) -> Iterator[tuple[str, str, dict[str, Value]]]:
        for path, item in fields_of(self.document.get("paths")).items():
            try:
                found = self.schemas.followed(item) if path.startswith("/") else {}
            except Unusable as error:
                self.description.notes.append(f"{shorten(text_of(path), 100)} is left out, since {error}.")
            else:
                yield from (
                    (text_of(path), method, found) for method in _METHODS if isinstance(found.get(method), dict)
                )

    def _security(self, about: dict[str, Value]) -> list[Value]:
        return members_of(about.get("security", self.document.get("security")))

    def _operation(self, path: str, method: str, item: dict[str, Value], presets: Presets) -> Operation:
        about, method, path = item[method], method.upper(), path.partition("#")[0]
        if method == "TRACE":
            raise Unusable("its reply would repeat the connection's secret")
        if len(path) > 2000:
            raise Unusable("its path is too long")
        name, summary = text_of(about.get("operationId"))[:200], prose(about.get("summary"), 200).rstrip(".")
        named = forms.label_for(re.sub(r"[./]", " ", name)) if name else ""
        # Some descriptions have whole paragraphs as summaries, which would be cut off before they differ.
        title = (named if len(summary) > _MAX_TITLE else "") or summary or named or f"{method} {path}"
        explanation = prose(about.get("description"), 1500) or prose(about.get("summary"), 1500) or title
        self.schemas.spend(20 * sum(len(members_of(each.get("servers"))[:20]) for each in (about, item)))
        server = server_of(about) or server_of(item)
        requirements = self._security(about)
        operation = Operation(
            key="",
            title=shorten(title, _MAX_TITLE),
            summary=shorten(f"{'No longer recommended: ' if about.get('deprecated') else ''}{method} {path}", 150),
            help=f"{explanation}\n\nIt gives the reply's status, headers and body.",
            synonyms=(
                *_VERBS.get(method, ()),
                forms.label_for(name),
                *(prose(t, 50) for t in members_of(about.get("tags"))[:5]),
            ),
            method=method,
            path=path,
            server=self._own_server(server),
            needs_connection=bool(requirements) and all(requirements),
            preset=presets.for_operation(requirements),
        )
        operation = self._with_reply(self._with_body(self._with_parameters(operation, item, about), about), about)
        if sum(given.required for given in operation.inputs) > forms.MAX_INPUTS:
            raise Unusable(f"it requires more than {forms.MAX_INPUTS} values")
        return replace(operation, key=self._key(name, method, path), inputs=forms.arranged(list(operation.inputs)))

    def _own_server(self, server: str) -> str:
        if not server or server == self.server:
            return ""
        if server.startswith("/"):
            server = "/".join(self.description.address.split("/")[:3]) + server
        if not is_whole(server):
            raise Unusable(f"its own server, “{shorten(server, 100)}”, is not a whole address")
        return server

    def _key(self, name: str, method: str, path: str) -> str:
        spelt = (
            re.sub(r"[^a-z0-9]+", "_", field_words.lower()).strip("_")[:80]
            for field_words in (forms.label_for(name) if name else "", f"{method} {path}")
        )
        keys = [key for key in spelt if key]
        key = next((key for key in keys if key not in self.keys), f"{keys[-1]}_{len(self.keys)}")
        self.keys.add(key)
        return key

    def _with_parameters(self, operation: Operation, item: dict[str, Value], about: dict[str, Value]) -> Operation:
        listed = [*members_of(item.get("parameters")), *members_of(about.get("parameters"))]
        self.schemas.spend(len(listed))
        in_path = PATH_VALUE.findall(operation.path)
        parameters = {("path", name): {"name": name} for name in in_path}
        parameters |= {(text_of(p.get("in")), text_of(p.get("name"))): p for p in map(self.schemas.followed, listed)}
        inputs: list[Input] = []
        for (place, name), parameter in parameters.items():
            key_name = operation.preset.get("settings", {}).get("name", "")
            if place != "path" and name and (name.lower() == key_name.lower() or KEY_NAME.fullmatch(name)):
                needed = operation.needs_connection or parameter.get("required") is True
                preset = operation.preset or key_preset(name, "query" if place == "query" else "header")
                operation = replace(operation, preset=preset, needs_connection=needed)
            elif place == "path" and name in in_path:
                if parameter.get("style") in ("label", "matrix"):
                    raise Unusable(f"its path is in the {parameter['style']} style")
                inputs.append(forms.parameter_input(self.schemas, parameter, "path"))
            elif place == "query" and name:
                inputs.append(forms.parameter_input(self.schemas, parameter, "query"))
            elif place == "header" and _is_settable(name):
                inputs.append(forms.parameter_input(self.schemas, parameter, "header"))
            elif place == "cookie" and parameter.get("required") is True:
                raise Unusable("it requires a cookie")
            elif place not in {"path", "query", "header", "cookie"}:
                where = f"{operation.method} {shorten(operation.path, 100)}"
                self.description.notes.append(
                    f"{where} is offered without “{shorten(name, 60)}”, whose “in” is unknown."
                )
        return replace(operation, inputs=tuple(inputs))

    def _with_body(self, operation: Operation, about: dict[str, Value]) -> Operation:
        body = self.schemas.followed(about.get("requestBody"))
        if not (content := fields_of(body.get("content"))):
            return operation
        send, media_type = _best(content)
        schema = fields_of(content[media_type]).get("schema")
        if operation.method in {"GET", "HEAD"}:
            if self.schemas.shape(schema).properties:
                where = f"{operation.method} {shorten(operation.path, 100)}"
                self.description.notes.append(f"{where} is offered without its body, which this method may not have.")
            return operation
        # Many descriptions forget to say that a body is required, though they say so of its fields.
        required = body.get("required", operation.method in {"POST", "PUT"}) is True
        inputs = forms.body_inputs(self.schemas, schema, send, required=required)
        is_own = send in {"json", "file"} and "*" not in media_type and media_type != "application/json"
        return replace(
            operation,
            send=send,
            field_styles=forms.field_styles(self.schemas, content[media_type], send),
            inputs=(*operation.inputs, *inputs),
            headers={"Content-Type": prose(media_type, 200)} if is_own else {},
            body={} if required and send != "file" else None,
        )

    def _with_reply(self, operation: Operation, about: dict[str, Value]) -> Operation:
        good = (reply for status, reply in fields_of(about.get("responses")).items() if status.startswith("2"))
        try:
            content = fields_of(self.schemas.followed(next(good, None)).get("content"))
        except Unusable:
            return operation
        send, media_type = _best(content) if content else ("file", "")
        if send != "json":
            return operation
        sample = self.schemas.sample(fields_of(content[media_type]).get("schema"))
        return replace(operation, sample=sample, headers=operation.headers | {"Accept": prose(media_type, 200)})


def _is_settable(name: str) -> bool:
    try:
        return check_header_name(name).lower() not in _NOT_INPUTS
    except ValueError:
        return False


def _best(content: dict[str, Value]) -> tuple[Encoding, str]:
    return next(
        (encoding, media_type)
        for pattern, encoding in _ENCODINGS.items()
        for media_type in list(content)[:50]
        if re.fullmatch(pattern, media_type.partition(";")[0].strip().lower(), re.DOTALL)
    )
