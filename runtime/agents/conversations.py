"""An Agent's conversation, kept as a list in session memory.

Session memory is common to a workspace's flows, so each exchange names its flow, and an Agent hears only its own.
"""

from contextlib import suppress
from itertools import accumulate
from uuid import UUID

from runtime.engine.errors import StepError
from runtime.engine.values import Value, as_text, shorten
from runtime.models import MemoryEntry, Run
from runtime.store.leases import Ticket
from runtime.store.memory import Shelf
from runtime.store.orders import Order
from runtime.store.transactions import Outbox

MOST_EXCHANGES = 20
MOST_CHARACTERS = 100_000

_SIDES = ("user", "model")


def _opened(order: Order) -> tuple[Shelf, str] | None:
    """The session and the sandbox. None for a test without a session key, whose conversation is empty."""
    run = order.run
    if not (session_key := order.request.get("sessionKey") or run.session_key):
        if run.is_test:
            return None
        raise StepError("this run has no session key; start it with one, or fill in “Whose conversation”")
    shelf = Shelf(run.workspace_id, MemoryEntry.Scope.SESSION, run.flow_id, session_key)
    if not run.is_test:
        shelf.touch()
    return shelf, run.context.get("sandbox", run.id.hex) if run.is_test else ""


def _exchanges(kept: Value, run: Ticket) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """This flow's exchanges, and those of other flows."""
    # People and flows can write anything under the key.
    listed = [each for each in kept if isinstance(each, dict)] if isinstance(kept, list) else []
    whole = [each for each in listed if all(isinstance(each.get(side), str) and each[side] for side in _SIDES)]
    named, flow = _with_flows(whole, run), str(run.flow_id)
    return [each for each in named if each["flow"] == flow], [each for each in named if each["flow"] != flow]


def _with_flows(exchanges: list[dict[str, str]], run: Ticket) -> list[dict[str, str]]:
    """An exchange that names no flow belongs to its run's flow or, failing that, to the flow that went on from it."""
    run_ids = set()
    for each in exchanges:
        with suppress(ValueError):
            run_ids |= set() if "flow" in each else {UUID(as_text(each.get("run")))}
    runs = Run.objects.filter(workspace=run.workspace_id, pk__in=run_ids).values_list("pk", "flow")
    flows = {str(run_id): str(flow_id) for run_id, flow_id in runs}
    named, flow = [], str(run.flow_id)
    for each in reversed(exchanges):
        flow = each.get("flow") or flows.get(as_text(each.get("run")), flow)
        named.append(each | {"flow": flow})
    return named[::-1]


def recall(_: Outbox, order: Order) -> Value:
    if (opened := _opened(order)) is None:
        return []
    shelf, sandbox = opened
    own, _others = _exchanges(shelf.look_up(order.request["key"], sandbox), order.run)
    return [{side: each[side]} for each in own for side in _SIDES]


def extend(_: Outbox, order: Order) -> None:
    """Under a lock, so that of two runs at once neither loses the other's words. The oldest are forgotten."""
    if (opened := _opened(order)) is None:
        return
    (shelf, sandbox), run = opened, order.run
    entry = shelf.locked(order.request["key"], sandbox)
    own, others = _exchanges(entry.value, run)
    said = {side: shorten(order.request[side], MOST_CHARACTERS // 2) for side in _SIDES}
    newest = [said | {"flow": str(run.flow_id), "run": str(run.id)}, *reversed(own)]
    sizes = accumulate(len(each["user"]) + len(each["model"]) for each in newest[:MOST_EXCHANGES])
    entry.value = others + [each for each, size in zip(newest, sizes, strict=False) if size <= MOST_CHARACTERS][::-1]
    entry.save(update_fields=["value", "updated_at"])
