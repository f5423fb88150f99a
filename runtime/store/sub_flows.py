"""Starting a sub flow's run."""

from uuid import UUID

from runtime.engine.decisions import decision_key
from runtime.engine.errors import StepError
from runtime.engine.values import Value
from runtime.inputs import stored_input
from runtime.models import Flow, Run
from runtime.nodes.start import BadInput
from runtime.plans import plan_of_version, start_of
from runtime.store.orders import LATER, Order
from runtime.store.retrying import lock_tries, tries_of
from runtime.store.starting import NewRun, start
from runtime.store.transactions import Outbox

MAX_DEPTH = 20


def start_child(outbox: Outbox, order: Order) -> Value:
    parent = order.run
    callers = [*parent.context.get("inherited", {}).get("callers", []), str(parent.flow_id)]
    if len(callers) > MAX_DEPTH:
        raise StepError(f"sub flows may go {MAX_DEPTH} deep; look for a flow that calls itself", "DEPTH_LIMIT")
    flow = Flow.objects.filter(pk=order.request["flowId"], workspace=parent.workspace_id).first()
    if flow is None or flow.published_id is None:
        cause = f"“{flow.name}” is not published; publish it" if flow else "its flow was deleted; choose another"
        raise StepError(cause, "NO_SUCH_FLOW")
    context: dict[str, Value] = {"inherited": {**order.allowance, "callers": callers}}
    if "decisions" in parent.context:
        context["decisions"] = parent.context["decisions"]
    (earlier_id, retry_of_id), accept = _tries_before(order, flow), start_of(flow.pk, flow.published_id).accept
    if earlier_id:
        was_shown = any(key.startswith(decision_key("unsure", flow.pk, "")) for key in context.get("decisions", ()))
        _refuse_beside_a_retry(earlier_id, flow, was_shown=was_shown)
    try:
        child_input = accept(order.request["input"])
    except BadInput as error:
        raise StepError(f"“{flow.name}” refused its input. {error}", "BAD_INPUT") from None
    input_json, of_the_input = stored_input(
        child_input, parent.context, plan_of_version(parent.flow_id, parent.version_id)
    )
    context |= of_the_input
    is_capped = flow.max_concurrent_runs is not None and not parent.is_test and not _may_call_back(flow, callers)
    child = NewRun(
        workspace_id=parent.workspace_id,
        flow_id=flow.pk,
        version_id=flow.published_id,
        is_capped=is_capped,
        is_test=parent.is_test,
        trigger=Run.Trigger.SUB_FLOW.value,
        input_json=input_json,
        context=context | ({"sandbox": parent.context.get("sandbox", parent.id.hex)} if parent.is_test else {}),
        session_key=parent.session_key,
        parent_id=parent.id,
        parent_step=order.step,
        retry_of_id=retry_of_id,
        first_try_id=earlier_id,
    )
    start(outbox, child)
    return LATER


def _tries_before(order: Order, flow: Flow) -> tuple[UUID | None, UUID | None]:
    """The child's first try, and the one that it retries: that of its caller's first try, or its last attempt."""
    earlier = Run.objects.filter(pk=order.request.get("retryOf") or order.earlier).only("flow", "first_try_id").first()
    if earlier is None and order.earlier:  # It was deleted, which starting the retry will say.
        return UUID(order.earlier), None
    return (earlier.first_try_id or earlier.pk, earlier.pk) if earlier and earlier.flow_id == flow.pk else (None, None)


def _refuse_beside_a_retry(first_try_id: UUID, flow: Flow, *, was_shown: bool) -> None:
    """Someone may have retried the sub flow's run alone, and two tries at once would each make the calls left over."""
    lock_tries(first_try_id)
    if tries_of(first_try_id).filter(ended_at=None).exists():
        cause = f"a retry of its earlier run of “{flow.name}” is still going; retry when that has ended"
        raise StepError(cause, "STILL_GOING")
    # The caller's run knows nothing of such a retry's calls, so nobody was shown that they would be sent again.
    latest = tries_of(first_try_id).first()
    if (
        latest
        and latest.parent_id is None
        and latest.unsure_calls
        and latest.status != Run.Status.SUCCESS
        and not was_shown
    ):
        cause = f"“{flow.name}” was retried alone, and made a call that may have acted; choose Carry on to decide"
        raise StepError(cause, "OUTCOME_UNKNOWN")


def _may_call_back(flow: Flow, callers: list[str]) -> bool:
    """Such a child is not held by its flow's cap: the places it would wait for could be its own callers'."""
    reached, frontier = {str(flow.pk)}, {str(flow.pk)}
    while frontier:
        versions = Flow.objects.filter(pk__in=map(UUID, frontier), published__isnull=False).values_list(
            "pk", "published"
        )
        frontier = {called for version in versions for called in plan_of_version(*version).flows_called} - reached
        reached |= frontier
    return not reached.isdisjoint(callers)
