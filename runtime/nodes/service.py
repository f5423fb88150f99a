"""An operation of a service, as a node. There may be thousands, so each kind is made when it is first asked for."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

from pydantic import ConfigDict, create_model, model_validator

from runtime.engine.effects import NEXT, Act, Steps
from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, SecretPlace
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates, typed_pairs
from runtime.engine.values import Value, as_text
from runtime.outgoing.address_secrets import is_guess, is_typed_key, secrets_in_query
from runtime.outgoing.addresses import BELOW_CONNECTION, PATH_VALUE
from runtime.outgoing.connections import ConnectionId, connection_form
from runtime.outgoing.credentials.web import BaseAddress, Web
from runtime.outgoing.data_secrets import secrets_in_data
from runtime.outgoing.fetching import with_its_bytes
from runtime.outgoing.headers import check_header_name, hidden_headers, is_typed_credential, names_a_host, secrets_among
from runtime.outgoing.paging import Paging
from runtime.services.calling import Caller, Previewed
from runtime.services.inputs import as_field, compile_input
from runtime.services.operations import Calls, Input, Operation, Values
from runtime.services.requests import ask_for, usual_action

ADDED_ICON = "plug"
Made = TypeVar("Made", bound="ServiceNode")


class ServiceNode(Node):
    operation: ClassVar[Operation]
    pause_seconds: ClassVar[float] = 0

    connection: str

    def _settings(self) -> Iterator[tuple[Input, Value]]:
        return ((given, getattr(self, f"input_{number}")) for number, given in enumerate(self.operation.inputs))

    def compile(self, templates: Templates) -> Act:
        inputs = {
            given.name: compile_input(given, setting, templates)
            for given, setting in self._settings()
            if setting is not None
        }

        def act(scope: Scope) -> Steps:
            values = {name: value for name, value_of in inputs.items() if (value := value_of(scope)) is not None}
            kind = self.kind
            caller = Caller(scope, templates.node_id, kind.title, self.connection, kind.sample_result)
            caller.pause_seconds = self.pause_seconds
            try:
                return NEXT, (yield from self.course(caller, values)), None
            except Previewed:
                return NEXT, self.sample(), None

        return act

    def course(self, caller: Caller, values: Values) -> Calls:
        raise NotImplementedError

    def sample(self) -> Value:
        return self.kind.sample_result


class ConnectorNode(ServiceNode):
    def course(self, caller: Caller, values: Values) -> Calls:
        operation = self.operation
        shape = operation.shape or (lambda body: body)
        try:
            if operation.course:
                return (yield from operation.course(caller, values))
            if operation.paging:
                rows = yield from caller.rows(ask_for(operation, values), operation.paging, values.get("most"))
                return [shape(row) for row in rows]
            return shape((yield from caller.ask(ask_for(operation, values))))
        except (LookupError, TypeError, AttributeError) as error:
            message = f"{self.kind.group} did not answer as documented ({error!r}); check the connection's address"
            raise StepError(message, "BAD_REPLY") from None

    def describe(self, words: Words) -> str:
        settings = {given.name: words(setting) for given, setting in self._settings()}
        return PATH_VALUE.sub(lambda name: settings[name[1]], self.operation.card) or self.kind.summary


class AddedNode(ServiceNode):
    """From an OpenAPI description. It sends what an HTTP request would."""

    base_address: ClassVar[str]

    if TYPE_CHECKING:  # Each is a field only where it applies, and comes after the inputs.
        address: str
        paging: Paging | None
        repeat_safe: bool

    @classmethod
    def _header_places(cls, config: Mapping[str, Value]) -> Iterator[tuple[str, tuple[str, ...], Value]]:
        for given in cls.operation.inputs:
            if given.place == "header" and given.at:
                yield given.at[0], (given.name,), config.get(given.name)
        for name, value in typed_pairs(config.get("moreHeaders", {})).items():
            yield name, ("moreHeaders", name), value

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        host = as_text([cls.operation.server, config.get("connection"), config.get("address")])
        for header, path, value in cls._header_places(config):
            yield from (SecretPlace(path, host, is_guess=guess) for _, guess in hidden_headers({header: value}))
        if isinstance(formula := config.get("moreHeaders"), str):
            yield from (SecretPlace(("moreHeaders",), host) for _ in hidden_headers(formula))
        for given in cls.operation.inputs:
            # Any other input would quote the secret in its complaint about it.
            takes_any_text = given.type in {"text", "any"} and not given.choices
            if given.place == "query" and not given.at:
                for path in secrets_in_query(config.get(given.name)):
                    yield SecretPlace((given.name, *path), host, is_guess=any(map(is_guess, path[:1])))
            elif given.place == "query" and takes_any_text and is_typed_key(given.at[0], config.get(given.name)):
                yield SecretPlace((given.name,), host, is_guess=is_guess(given.at[0]))
            elif given.place == "body" and (takes_any_text or isinstance(config.get(given.name), dict | list)):
                yield from secrets_in_data(config, given.name, host, given.at[-1] if given.at else "")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.connection or self.address or self.operation.server):
            raise ValueError("Choose a connection, or fill in the address of the service.")
        for header, _, value in self._header_places(config := self.model_dump(by_alias=True)):
            if names_a_host(check_header_name(header)):
                raise ValueError("No header may name another host. Remove that header.")
            # A connection's address can be changed, and a typed secret would follow it.
            if is_typed_credential(header, as_text(value)):
                raise ValueError(f"The header {header} holds a key or token. Put it into a connection instead.")
        if list(secrets_among(config.get("moreHeaders"))):
            raise ValueError("“More headers” holds a key or token. Put it into a connection instead.")
        return self

    def course(self, caller: Caller, values: Values) -> Calls:
        start = self.operation.server or (BELOW_CONNECTION if self.connection else self.address)
        caller.address = start.rstrip("/")
        ask = ask_for(self.operation, values)
        ask.does = "set" if self.repeat_safe else None
        if self.paging:
            return (yield from caller.pages(ask, self.paging))
        return with_its_bytes((yield from caller.make(caller.call_for(ask))))

    def sample(self) -> Value:
        return self.kind.sample_result | ({"body": [], "pages": 1} if self.paging else {})

    def describe(self, words: Words) -> str:
        typed = {given.at[0]: words(setting) for given, setting in self._settings() if given.place == "path"}
        path = PATH_VALUE.sub(lambda name: typed.get(name[1], name[0]), self.operation.path)
        return f"{self.kind.group}: {self.operation.method} {path}{', every page' if self.paging else ''}"


class AbsentNode(Node):
    """Stands for an operation of a description that was never added here, and keeps its settings."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _cannot_run(self) -> Self:
        raise ValueError(self.kind.help)


def _made(base: type[Made], operation: Operation, kind: Kind, **fields: Any) -> type[Made]:
    inputs: dict[str, Any] = {f"input_{number}": as_field(given) for number, given in enumerate(operation.inputs)}
    node: type[Made] = create_model(base.__name__, __base__=base, **inputs, **fields)
    node.kind, node.operation = kind, operation
    return node


def _kind(node_type: str, service: str, icon: str, operation: Operation, **more: Any) -> Kind:
    return Kind(
        type=node_type,
        title=operation.title,
        group=service,
        icon=icon,
        summary=operation.summary,
        help=operation.help,
        synonyms=operation.synonyms,
        example=Example("", {}),
        calls_out=True,
        **more,
    )


def find_connector(node_type: str) -> type[Node] | None:
    from runtime.services.connectors import OPERATIONS

    return _connector_kind(node_type) if node_type in OPERATIONS else None


@cache
def _connector_kind(node_type: str) -> type[Node]:
    from runtime.services.connectors import OPERATIONS

    connector, operation = OPERATIONS[node_type]
    known = connector.credentials.kind
    kind = _kind(node_type, known.title, known.icon, operation, sample_result=operation.sample)
    connection = Annotated[ConnectionId, connection_form("Connection", connector.credentials)]
    node = _made(ConnectorNode, operation, kind, connection=(connection, ...))
    node.pause_seconds = connector.pause_seconds
    return node


def added_kind(node_type: str, service: str, address: str, operation: Operation) -> type[Node]:
    fields: dict[str, Any] = {}
    defaults = {}
    if operation.needs_connection:
        fields["connection"] = Annotated[ConnectionId, connection_form("Connection", Web)], ...
    else:
        words = "Needed only if the service wants you to sign in. Its address is then used."
        fields["connection"] = Annotated[str, connection_form("Connection", Web, words)], ""
        if not operation.server:
            form = Form("Address of the service", "plain", "Used when there is no connection.", advanced=True)
            fields["address"], defaults = (Annotated[BaseAddress, form], ""), {"address": address}
    if operation.method == "GET":
        form = Form("Fetch every page", "group", "The body becomes one list of the rows of all pages.", advanced=True)
        fields["paging"] = Annotated[Paging | None, form], None
    if usual_action(operation.method) != "read":
        form = Form("Safe to repeat", "toggle", "Switch on if getting this request twice does no harm.", advanced=True)
        fields["repeat_safe"] = Annotated[bool, form], False
    sample = {"status": 200, "headers": {}, "body": operation.sample}
    kind = _kind(node_type, service, ADDED_ICON, operation, sample_result=sample, defaults=defaults)
    node = _made(AddedNode, operation, kind, **fields)
    node.base_address = address
    for name in {"address", "paging", "repeat_safe"} - fields.keys():
        setattr(node, name, None)
    return node


@lru_cache(maxsize=256)
def absent_kind(node_type: str, title: str, advice: str) -> type[Node]:
    node = create_model("AbsentNode", __base__=AbsentNode)
    node.kind = _kind(node_type, "", ADDED_ICON, Operation(key="", title=title, summary="Not installed", help=advice))
    return node
