"""From a flow file to a plan. Any draft gives one: a node with a problem is planned as a node that fails."""

import copy
from collections.abc import Callable, Mapping
from typing import NoReturn, TypeAlias, TypeVar
from urllib.parse import unquote, unquote_plus

from pydantic import ValidationError

from runtime.engine.effects import Act
from runtime.engine.errors import BadFormula, StepError
from runtime.engine.flowfile import FileNode, FileWire, FlowFile, Pin
from runtime.engine.forms import Settings, complaints
from runtime.engine.formulas.expressions import EVERY_NODE
from runtime.engine.node import Example, Kind, Node, SecretPlace
from runtime.engine.plan import TOOK, Plan, PlannedNode, Port, Wire
from runtime.engine.problems import Problem
from runtime.engine.redaction import MASK, MayBeData, Redactor, as_password
from runtime.engine.scope import Scope
from runtime.engine.settings import FlowSettings, StepSettings
from runtime.engine.templates import Templates, has_formula, secrets_in_formulas
from runtime.engine.values import Value, dump_json, shorten

Reveal: TypeAlias = Callable[[str, str], str | None]
"""From a mask, and the host that it would be sent to, to the secret."""

_Settings = TypeVar("_Settings", bound=Settings)


class _Unknown(Node):
    kind = Kind(
        type="", title="Unknown", group="", icon="", summary="An unknown node", help="", example=Example("", {})
    )


def build_plan(file: FlowFile, kinds: Mapping[str, type[Node]], reveal: Reveal = lambda _mask, _host: None) -> Plan:
    return _Planner(kinds, reveal).build(file)


def _cannot_run(_: Scope) -> NoReturn:
    raise StepError("its settings have a problem; open the flow in the editor to see it", "BAD_CONFIG")


class _Planner:
    def __init__(self, kinds: Mapping[str, type[Node]], reveal: Reveal) -> None:
        self.kinds = kinds
        self.reveal = reveal
        self.plan = Plan(FlowSettings())
        self.nodes_read: set[str] = set()

    def build(self, file: FlowFile) -> Plan:
        plan = self.plan
        for entry in file.nodes:
            self._add_node(entry)
        for wire in {(wire.source, wire.source_port, wire.target): wire for wire in file.edges}.values():
            self._add_wire(wire)
        for node in plan.nodes.values():
            node.is_read = node.node_id in self.nodes_read or EVERY_NODE in self.nodes_read
        start_id = plan.starts[0].node_id if plan.starts else None
        plan.settings = self._read(FlowSettings, file.settings, start_id, "In the flow's settings") or plan.settings
        start = plan.starts[0].settings if plan.starts else None
        if start and (zone := start.own_zone()) and "time_zone" not in plan.settings.model_fields_set:
            plan.settings = plan.settings.model_copy(update={"time_zone": zone})
        return plan

    def _read(self, model: type[_Settings], data: Value, node_id: str | None, where: str) -> _Settings | None:
        if isinstance(data, dict):
            data = {name: value for name, value in data.items() if value is not None or name in {"output", "value"}}
        try:
            return model.model_validate({} if data is None else data)
        except ValidationError as error:
            self.plan.problems += (
                Problem("BAD_CONFIG", node_id, f"{where}: {sentence}", setting=setting)
                for setting, sentence in complaints(model, error)
            )
            return None

    def _add_node(self, entry: FileNode) -> None:
        model = self.kinds.get(entry.type, _Unknown)
        kind = model.kind
        node = PlannedNode(len(self.plan.nodes), entry.node_id, entry.label or kind.title, kind, _cannot_run)
        node.is_slow, node.is_loop = kind.calls_out or kind.waits, kind.shape == "loop"
        self.plan.nodes[node.node_id] = node
        config = entry.config if isinstance(entry.config, dict) else {}
        for name, label in {**model.ports(config), TOOK: ""}.items():
            self._add_port(node, name, label)
        if model is _Unknown:
            message = (
                f"Circus has no node of the type “{shorten(entry.type, 40)}”. Replace it with one from the palette."
            )
            self.plan.problems.append(Problem("UNKNOWN_TYPE", node.node_id, message))
            return
        if entry.retry is not None or entry.timeout_seconds is not None:
            typed = {"retry": entry.retry, "timeoutSeconds": entry.timeout_seconds}
            node.step_settings = self._read(StepSettings, typed, node.node_id, node.name) or node.step_settings
        if (revealed := self._revealed(node, model, config)) is not None:
            self._compile(node, model, revealed or entry.config)
        if entry.pin and kind.shape in {"step", "decision", "terminal"}:
            node.act = _pinned(node, entry.pin) or node.act

    def _add_port(self, node: PlannedNode, name: str, label: str) -> Port:
        node.ports[name] = port = Port(node, name, label, len(self.plan.ports))
        self.plan.ports.append(port)
        return port

    def _revealed(self, node: PlannedNode, model: type[Node], config: dict[str, Value]) -> dict[str, Value] | None:
        if places := list(model.secret_places(config)):
            config = copy.deepcopy(config)
        for place in places:
            name, typed = place.path[-1], place.text_in(config)
            secret = self.reveal(typed, place.host) if MASK in typed else typed
            if secret is None and place.former_host:
                secret = self.reveal(typed, place.former_host)
            if secret is None:
                cause = "is not stored for this address" if place.host else "is not stored in this workspace"
                message = f"{node.name}: The hidden value of “{shorten(name, 40)}” {cause}. Enter it again."
                self.plan.problems.append(Problem("BAD_CONFIG", node.node_id, message, setting=place.path[0]))
                return None
            place.holder(config)[name] = secret
            self.plan.secrets += _texts_to_mask(secret, place)
        return config

    def _compile(self, node: PlannedNode, model: type[Node], config: Value) -> None:
        if (settings := self._read(model, config, node.node_id, node.name)) is None:
            return
        templates = Templates(node.node_id, has_item=node.kind.has_item)
        try:
            node.act = settings.compile(templates)
        except BadFormula as error:
            source = templates.last_source
            is_secret = any(each in source if has_formula(each) else each == source for each in self.plan.secrets)
            said = Redactor(self.plan.secrets).text(str(error))
            message = "A hidden value holds a formula that cannot be read. Enter it again." if is_secret else said
            setting = setting_holding(config, source)
            self.plan.problems.append(Problem("BAD_EXPRESSION", node.node_id, f"{node.name}: {message}", None, setting))
        else:
            node.settings, node.templates = settings, list(dict.fromkeys(templates.sources))
            self.nodes_read |= templates.expressions.nodes_read
            self.plan.reads_request |= templates.expressions.reads_request

    def _add_wire(self, wire: FileWire) -> None:
        source, name = self.plan.nodes[wire.source], str(wire.source_port)
        port = source.ports.get(name)
        if port is None and source.kind is _Unknown.kind:
            port = self._add_port(source, name, name)
        if port:
            port.wires.append(Wire(source, self.plan.nodes[wire.target]))
        elif source.kind.shape in {"ending", "terminal"}:
            what = "run" if source.kind.shape == "ending" else "branch"
            message = f"{source.name} ends its {what}, so nothing can follow it. Remove the wire that leaves it."
            self.plan.problems.append(Problem("WIRE_FROM_END", source.node_id, message, name))
        else:
            ports = shorten(", ".join(f"“{port.name}”" for port in source.outlets), 200)
            instead = ports and f", or draw it from one that it has: {ports}"
            message = f"{source.name} has no port “{shorten(name, 40)}”. Remove that wire{instead}."
            self.plan.problems.append(Problem("UNKNOWN_PORT", source.node_id, message, name))


def _texts_to_mask(secret: str, place: SecretPlace) -> list[str]:
    """In an address a secret is typed with escapes, and a service repeats it without."""
    written = secrets_in_formulas(secret)
    texts = [*{secret, unquote(secret), unquote_plus(secret)}, *written]
    if place.is_guess:
        return [MayBeData(text) for text in texts]
    # Of several texts in a formula, most are ordinary values that stand beside the key.
    return [as_password(text) for text in texts] if len(written) > 1 or "pass" in place.path[-1].lower() else texts


def setting_holding(config: Mapping[str, Value], template: str) -> str | None:
    written = dump_json(template)
    return next((name for name, value in config.items() if written in dump_json(value)), None)


def _pinned(node: PlannedNode, pin: Pin) -> Act | None:
    port = None if node.kind.shape == "terminal" else pin.port
    if port is not None and port not in node.ports:
        return None

    def act(scope: Scope) -> tuple[str | None, Value, None]:
        scope.log(node.node_id, f"{node.name} did not run: its pinned result stands in for it.")
        return port, scope.payload if port is None else pin.payload, None

    return act
