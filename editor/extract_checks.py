"""The reasons why a flow would act differently if some of its nodes became a sub flow. Each check yields its own."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from editor.extract_cut import Cut, reached
from editor.flow_files.needs import texts_in
from runtime.engine.effects import ERROR
from runtime.engine.errors import BadFormula
from runtime.engine.graph import EACH, is_happy
from runtime.engine.plan import PlannedNode, Port
from runtime.engine.templates import fields_used
from runtime.engine.values import Value

_MANY_WAYS = (
    "These nodes go on in more than one way, and a sub flow comes back in one. "
    "Select fewer, or select everything up to where their routes join or end."
)
_BESIDE = (
    "Another branch runs beside these nodes, and which of the two comes first would change. "
    "Select both branches, from where they part."
)
_REMEMBERS_BY_FLOW: dict[str, Callable[[dict[str, Value]], bool]] = {
    "MEMORY": lambda config: config.get("scope") not in ("session", "shared"),
    "REMOVE_DUPLICATES": lambda config: config.get("across") == "runs",
    "AGENT": lambda config: bool(config.get("remember")),
}


def objection_to_selection(cut: Cut) -> str | None:
    if any(node.kind.shape == "start" for node in cut.nodes):
        return "Start has to stay in this flow. Leave it out of the selection."
    if len(cut.entries) != 1:
        return "A sub flow begins at one node. Select nodes that the rest of the flow leads into at one place."
    return None


def objection_to(cut: Cut) -> str | None:
    checks = (_loops, _ways_back, _own_branches, _other_branches, _data, _memory)
    return next((reason for check in checks for reason in check(cut)), None)


def paths_read(config: Value) -> Iterator[tuple[str | int, ...]]:
    for text in texts_in(config):
        with suppress(BadFormula):  # That is reported as a problem of the node.
            yield from (use.path for use in fields_used(text))


def _loops(cut: Cut) -> Iterator[str]:
    around = cut.survey.loops.around
    for port, way in cut.exits.items():
        if (port.node.is_loop and port.name == EACH) or any(loop in cut for loop in around[port.node]):
            yield f"{way[0].name} is part of a selected loop. Select the whole loop, or only nodes inside it."
    for node in cut.nodes:
        if node.kind.shape == "jump" and not all(loop in cut for loop in around[node]):
            yield f"{node.name} belongs to a loop that is not selected. Select the whole loop, or leave it out."


def _ways_back(cut: Cut) -> Iterator[str]:
    if not (cut.exits or cut.can_end_at_terminals or any(node in cut for node in cut.survey.endings)):
        yield "These nodes lead nowhere. Wire them on to the next node, or to a Stop, first."
    around = cut.survey.loops.around[cut.entries[0]]
    # To the flow that calls it, all of these are a success. Outside a loop the last two end the run alike.
    successes = len(set(cut.exits.values())) + ("success" in cut.statuses) + cut.can_end_at_terminals
    if successes > 1 and (cut.exits or any(around)):
        yield _MANY_WAYS
    if cut.can_end_at_terminals and any(around) and None in around:
        yield "These nodes are reached both inside a loop and outside it. Give each place its own nodes first."
    for port, way in cut.exits.items():
        for join in (node for node in way if node.kind.joins):
            if getattr(join.settings, "mode", None) != "merge":
                yield f"{join.name} keeps data under the name of {port.node.name}. Select it too, or leave that out."


def _own_branches(cut: Cut) -> Iterator[str]:
    """Coming back ends the sub flow, so by then its branches must have become one."""

    def leaves(nodes: set[PlannedNode]) -> bool:
        return any(node not in cut for node in nodes)

    def onward(firsts: list[PlannedNode], stopping_at: PlannedNode | None = None) -> set[PlannedNode]:
        return reached(firsts, lambda port, wire: port.node in cut and port.node is not stopping_at)

    for port in (port for port in cut.ports if len(port.wires) > 1):
        inner = [wire.target for wire in port.wires if wire.target in cut]
        firsts = [*inner, *cut.exits.get(port, ())[:1]]
        busy = [node for node in firsts if node not in cut or not _only_tells(onward([node]))]
        if len(busy) > 1 and leaves(ahead := onward(busy)):
            joins = [node for node in ahead if node in cut and node.kind.joins]
            if not any(not leaves(onward(busy, j)) and all(j in onward([first]) for first in busy) for j in joins):
                yield _MANY_WAYS


def _only_tells(branch: set[PlannedNode]) -> bool:
    """Whether a branch is one terminal, which is served whatever becomes of the others."""
    return len(branch) == 1 and all(node.kind.shape == "terminal" for node in branch)


def _rivals(cut: Cut) -> set[PlannedNode]:
    """The first nodes of the branches that may still be under way when a message comes to the chosen nodes."""
    survey, entry = cut.survey, cut.entries[0]
    joins = survey.mask(lambda node: node.kind.joins and node not in cut)
    # A branch of quick steps to a terminal is through before anything else, and is delivered whatever ends the run.
    contested = survey.slow | joins | survey.mask(lambda node: node in cut or node in survey.endings)

    @cache
    def leading_here(avoiding: int) -> set[PlannedNode]:
        found = set(queue := [entry])
        for node in queue:
            fresh = {n for n in survey.plan.sources[node] if survey.onward(n) >> node.index & 1} - found
            queue += (unjoined := {n for n in fresh if not avoiding >> n.index & 1})
            found |= unjoined
        return found

    def rivals_at(port: Port) -> Iterator[PlannedNode]:
        firsts = {wire.target for wire in port.wires}
        for first in firsts:
            if survey.onward(first) & contested and (firsts - {first}) & leading_here(survey.onward(first) & joins):
                yield first

    forks = [port for node in survey.reachable for port in node.outlets if len(port.wires) > 1 and node not in cut]
    return {rival for port in forks for rival in rivals_at(port)}


def _other_branches(cut: Cut) -> Iterator[str]:
    """A sub flow takes time, as a call does, where its nodes took none."""
    if not (rivals := _rivals(cut)):
        return
    survey, entry = cut.survey, cut.entries[0]
    awaiting = survey.onward(entry) & survey.mask(lambda node: node.kind.joins and node not in cut)
    racing = reached([*rivals, entry], lambda port, _: is_happy(port) and not awaiting >> port.node.index & 1)
    shares_a_join = entry in reached(rivals, lambda _, wire: survey.forward(wire)) and any(
        node.kind.joins for node in cut.nodes
    )
    if racing & survey.endings.keys() or shares_a_join or (cut.can_end_at_terminals and not cut.is_in_a_loop):
        yield _BESIDE


def _data(cut: Cut) -> Iterator[str]:
    """A sub flow is given the payload and nothing else, and gives nothing else back."""
    survey = cut.survey
    error_ports = [port for port in survey.plan.ports if port.name == ERROR and port.wires]

    def after_errors(*, inside: bool) -> set[PlannedNode]:
        firsts = [wire.target for port in error_ports if (port.node in cut) == inside for wire in port.wires]
        return reached(firsts, lambda port, _: is_happy(port))

    error_from = {True: after_errors(inside=True), False: after_errors(inside=False)}
    for node, typed in zip(survey.nodes, cut.file.nodes, strict=True):
        inside = node in cut
        is_lost = {
            "input": inside,
            "request": inside,
            "run": inside,
            "loop": inside and survey.loops.innermost(node) not in cut,
            "error": node in error_from[not inside],
        }
        for root, *rest in paths_read(typed.config):
            if root == "nodes":
                is_lost[root] = (rest[0] in cut.chosen) != inside if rest else True
            if is_lost.get(str(root)):
                yield (
                    f"{node.name} uses a field from the other side of the selection, which it could no longer see. "
                    "Pass that field along in the data, or change the selection."
                )


def _memory(cut: Cut) -> Iterator[str]:
    for node in cut.nodes:
        config = cut.file.nodes[node.index].config
        if (remembers := _REMEMBERS_BY_FLOW.get(node.kind.type)) and isinstance(config, dict) and remembers(config):
            yield f"{node.name} uses this flow's own memory, which a sub flow cannot see. Leave it out."
