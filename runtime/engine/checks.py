"""The problems of a flow's graph. Each check is a function that yields what it finds."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby, islice

from runtime.engine.effects import ERROR, NEXT
from runtime.engine.graph import EACH, Loops, Reach, can_finish, is_happy, mask_of
from runtime.engine.node import Declared
from runtime.engine.plan import Plan, PlannedNode, Port, Wire
from runtime.engine.problems import Problem

_FAILED = frozenset({ERROR, "failure"})


class Survey:
    """The facts that several checks need, each worked out once."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.loops = Loops(plan)
        self.nodes = list(plan.nodes.values())
        self.reachable = [node for node in self.nodes if node in self.loops.reachable]
        self.endings: dict[PlannedNode, Declared] = {
            node: declared for node in self.nodes if node.settings and (declared := node.settings.declared())
        }

    def mask(self, wanted: Callable[[PlannedNode], bool]) -> int:
        return mask_of(filter(wanted, self.nodes))

    def first_in(self, mask: int) -> PlannedNode:
        return self.nodes[(mask & -mask).bit_length() - 1]

    def forward(self, wire: Wire) -> bool:
        return wire not in self.loops.ways_back

    @cached_property
    def slow(self) -> int:
        """The steps that an ending cuts off."""
        return self.mask(lambda node: node.is_slow and node.kind.shape != "terminal")

    @cached_property
    def successes(self) -> int:
        return mask_of(node for node, declared in self.endings.items() if declared.status == "success")

    @cached_property
    def onward(self) -> Reach:
        return Reach(self.plan, lambda _, wire: self.forward(wire))

    @cached_property
    def happily(self) -> Reach:
        return Reach(self.plan, lambda port, wire: is_happy(port) and self.forward(wire))


def find_problems(survey: Survey) -> list[Problem]:
    return [*survey.plan.problems, *(problem for check in _CHECKS for problem in check(survey))]


def _one_start(survey: Survey) -> Iterator[Problem]:
    if not survey.plan.starts:
        first = survey.nodes[0].node_id if survey.nodes else None
        yield Problem("NO_START", first, "The flow has no Start, so a run has nowhere to begin. Add one.")
    for extra in survey.plan.starts[1:]:
        yield Problem("MANY_STARTS", extra.node_id, f"A flow has one Start, and {extra.name} is a second. Remove it.")


def _unreachable(survey: Survey) -> Iterator[Problem]:
    for node in survey.nodes:
        if survey.plan.starts and node not in survey.loops.reachable:
            message = f"No wire leads to {node.name} from Start, so it never runs. Wire it in, or remove it."
            yield Problem("UNREACHABLE", node.node_id, message)


def _unwired(survey: Survey) -> Iterator[Problem]:
    for node in survey.reachable:
        loop = survey.loops.innermost(node) or next(filter(None, survey.loops.around[node]), None)
        for port in node.outlets:
            if port.wires or (port.name == ERROR and not node.kind.calls_out):
                continue
            if port.name == NEXT and loop and node.kind.shape != "decision":
                message = f"{node.name} is in a loop but leads nowhere. Wire it back to {loop.name}."
                yield Problem("LOOP_NOT_CLOSED", node.node_id, message, port.name)
            else:
                message = f"{unwired_route(port)}, so the run would fail there. Wire it to a next step or a Stop."
                yield Problem("UNWIRED_ROUTE", node.node_id, message, port.name)


def unwired_route(port: Port) -> str:
    if port.name == ERROR:
        return f"Nothing is wired for when {port.node.name} fails"
    if port.name == NEXT:
        return f"Nothing is wired after {port.node.name}"
    return f"The “{port.label}” route of {port.node.name} is not wired"


def _outside_loop(survey: Survey) -> Iterator[Problem]:
    for node in survey.reachable:
        if node.kind.shape == "jump" and None in survey.loops.around[node]:
            message = f"{node.name} can be reached outside any loop. Move it into a loop, or use a Stop."
            yield Problem("OUTSIDE_LOOP", node.node_id, message)


def _no_way_out(survey: Survey) -> Iterator[Problem]:
    def ends_the_run(node: PlannedNode) -> bool:
        return node.kind.shape == "ending" or any(is_happy(port) and not port.wires for port in node.outlets)

    def stays_in_its_pass(port: Port, wire: Wire) -> bool:
        return is_happy(port) and wire.target not in survey.loops.inside(wire.source)

    exits, reach = survey.mask(ends_the_run), Reach(survey.plan, stays_in_its_pass)
    finishing = can_finish(survey.plan, stays_in_its_pass)
    trapped = [node for node in survey.reachable if node not in finishing and not reach(node) & exits]
    reported = 0
    for node in sorted(trapped, key=lambda n: reach(n).bit_count()):  # Those that reach the fewest are the cycle.
        if not reach(node) & reported:
            reported |= 1 << node.index
            message = f"The wires through {node.name} go round for ever. Add an If that leads out to a Stop."
            yield Problem("NO_WAY_OUT", node.node_id, message)


def _endings(survey: Survey) -> Iterator[Problem]:
    for node, declared in survey.endings.items():
        if declared.status in {"failure", "failed_transient"} and not declared.message.strip():
            message = f"{node.name} fails the run without saying why. Write a message for whoever reads the history."
            yield Problem("FAILURE_WITHOUT_MESSAGE", node.node_id, message)
        if declared.status == "success" and not declared.suits_loops and any(survey.loops.around[node]):
            message = f"{node.name} ends the whole run here, not just the pass. Did you mean Break, Continue or Return?"
            yield Problem("STOP_IN_LOOP", node.node_id, message)


def _terminates(survey: Survey) -> Iterator[Problem]:
    terminates = [node for node, declared in survey.endings.items() if declared.status == "failed_transient"]
    if not terminates or not survey.plan.starts:
        return
    surely = Reach(survey.plan, lambda port, _: is_happy(port) and port.node.kind.shape != "decision")
    for node in terminates:
        if surely(survey.plan.starts[0]) >> node.index & 1:
            message = f"Every run reaches {node.name} and fails, even if nothing went wrong. Use Complete or Stop here."
            yield Problem("TERMINATE_ON_HAPPY_PATH", node.node_id, message)
        if before := next((n for n in survey.plan.sources[node] if n.kind.on_failure == "ends_run"), None):
            message = (
                f"{before.name} ends the run itself if it fails, so {node.name} is reached only when it has worked. "
                "Use a Stop if that is what you mean."
            )
            yield Problem("TERMINATE_AFTER_SELF_ENDING", node.node_id, message)


def _shared_endings(survey: Survey) -> Iterator[Problem]:
    def outcome(port: Port) -> str:
        """A route that a person has named says nothing of how its step went."""
        return port.name if port.name == ERROR or port.name in port.node.kind.ports else NEXT

    endings, reported = mask_of(survey.endings), 0
    working = Reach(
        survey.plan, lambda port, wire: outcome(port) not in {*_FAILED, "cancelled"} and survey.forward(wire)
    )
    for node in survey.reachable:
        for wire in filter(
            survey.forward, (w for port in node.outlets if outcome(port) in _FAILED for w in port.wires)
        ):
            after_error = working(wire.target)
            tries_again = after_error >> node.index & 1
            if not tries_again and (shared := after_error & working(node) & endings & ~reported):
                reported |= shared
                ending = survey.first_in(shared)
                message = (
                    f"Runs end at {ending.name} whether {node.name} works or fails, so history cannot tell them apart. "
                    "Give the error route a Stop of its own."
                )
                yield Problem("ONE_STOP_FOR_ALL", ending.node_id, message)


def _parallel_branches(survey: Survey) -> Iterator[Problem]:
    forks = [port for node in survey.reachable for port in node.outlets if len(port.wires) > 1]
    slow, successes = survey.slow, survey.successes
    if not forks or not slow:
        return
    calls, joins = slow & survey.mask(lambda node: node.kind.calls_out), survey.mask(lambda node: node.kind.joins)
    endings = mask_of(survey.endings)
    pausing = {loop for node in survey.nodes if node.is_slow for loop in survey.loops.inside(node)}

    def goes_straight_on(port: Port, wire: Wire) -> bool:
        pauses = port.node.is_slow or (port.node in pausing and port.name != EACH)
        return not pauses and goes_unjoined(port, wire)

    def goes_unjoined(port: Port, wire: Wire) -> bool:
        return survey.forward(wire) and not port.node.kind.joins

    at_once, unjoined = Reach(survey.plan, goes_straight_on), Reach(survey.plan, goes_unjoined)
    happily_unjoined = Reach(survey.plan, lambda port, wire: is_happy(port) and goes_unjoined(port, wire))

    def ending_unjoined(ender: PlannedNode, worker: PlannedNode) -> int:
        """An error that fails the run is meant to cut off the rest, so after an error only a success counts."""
        meets_at_a_join = survey.happily(ender) & survey.onward(worker) & joins
        return (happily_unjoined if meets_at_a_join else survey.happily)(ender) & endings | unjoined(ender) & successes

    for port in forks:
        branches = [wire.target for wire in port.wires if survey.forward(wire)]
        hasty = [node for node in branches if at_once(node) & successes]
        callers = [node for node in branches if survey.onward(node) & calls]
        # Branches that reach the same Joins are alike here, and two of a kind are enough to pair.
        workers = _two_of_each([n for n in branches if survey.onward(n) & slow], lambda n: survey.onward(n) & joins)
        if pair := next(((a, b) for a in hasty for b in callers if a is not b), None):
            ending, call = at_once(pair[0]) & successes, survey.onward(pair[1]) & calls
            yield _drops_work(port, survey.first_in(ending), survey.first_in(call))
        elif pair := next(((a, b) for a in branches for b in workers if a is not b and ending_unjoined(a, b)), None):
            yield _cuts_branch(
                port, survey.first_in(ending_unjoined(*pair)), survey.first_in(survey.onward(pair[1]) & slow)
            )


def _parallel_passes(survey: Survey) -> Iterator[Problem]:
    for loop in (node for node in survey.reachable if node.settings and node.settings.overlaps_passes()):
        endings = slow = 0
        for wire in filter(survey.forward, loop.ports[EACH].wires):
            body = survey.onward(wire.target)
            endings |= survey.happily(wire.target) & mask_of(survey.endings) | body & survey.successes
            slow |= body & survey.slow
        if endings and slow:
            message = (
                f"{survey.first_in(endings).name} may end the run while {survey.first_in(slow).name} is still at work "
                f"in another pass of {loop.name}. Use Break, which lets passes finish, or take one pass at a time."
            )
            yield Problem("ENDING_CUTS_BRANCH", loop.node_id, message, EACH)


def _two_of_each(nodes: list[PlannedNode], key: Callable[[PlannedNode], int]) -> list[PlannedNode]:
    return [node for _, alike in groupby(sorted(nodes, key=key), key) for node in islice(alike, 2)]


def _drops_work(port: Port, ending: PlannedNode, call: PlannedNode) -> Problem:
    message = (
        f"After {port.node.name}, {ending.name} ends the run as a success before {call.name} can start. "
        "Put them one after the other, or bring both branches to a Join first."
    )
    return Problem("SUCCESS_DROPS_WORK", port.node.node_id, message, port.name)


def _cuts_branch(port: Port, ending: PlannedNode, slow: PlannedNode) -> Problem:
    message = (
        f"After {port.node.name}, {ending.name} may end the run while {slow.name} is still at work on another branch. "
        "Bring the branches to a Join first."
    )
    return Problem("ENDING_CUTS_BRANCH", port.node.node_id, message, port.name)


_CHECKS = (
    _one_start,
    _outside_loop,
    _no_way_out,
    _unwired,
    _endings,
    _terminates,
    _shared_endings,
    _parallel_branches,
    _parallel_passes,
    _unreachable,
)
