"""Trying a step's calls again."""

from collections.abc import Callable, Generator

from runtime.engine.effects import Call, Delegated, Effect, Sleep, Steps
from runtime.engine.errors import StepError
from runtime.engine.plan import PlannedNode
from runtime.engine.scope import Scope
from runtime.engine.settings import MAX_BACK_OFF_SECONDS, Retry
from runtime.engine.values import Value


def with_retries(steps: Steps, node: PlannedNode, retry: Retry, scope: Scope) -> Steps:
    """The node itself sees only each call's last result."""
    resume: Callable[[Value], Effect] = steps.send
    result: Value = None
    while True:
        try:
            effect = resume(result)
        except StopIteration as stop:
            return stop.value  # type: ignore[no-any-return]
        try:
            resume, result = steps.send, (yield from _attempts(effect, node, retry, scope))
        except StepError as error:
            resume, result = steps.throw, error


def _attempts(effect: Effect, node: PlannedNode, retry: Retry, scope: Scope) -> Generator[Effect, Value, Value]:
    for attempt in range(1, retry.attempts):
        try:
            result = yield effect
        except StepError as error:
            may_repeat = isinstance(effect, Call) and (effect.safe_to_repeat or error.did_nothing)
            if error.permanent or not may_repeat or error.retry_after_seconds > MAX_BACK_OFF_SECONDS:
                raise
            if isinstance(effect, Call) and effect.before_repeating:
                effect.before_repeating(error)
            cause, least_seconds = error.message, error.retry_after_seconds
        else:
            if not (isinstance(effect, Delegated) and effect.again and (again := effect.again(result))):
                return result
            (cause, effect), least_seconds = again, 0
        seconds = max(retry.back_off_seconds(attempt), least_seconds)
        plan = f"Trying again in {seconds:g} s (attempt {attempt + 1} of {retry.attempts})."
        scope.log(node.node_id, f"{node.name} failed ({cause}). {plan}", "warning")
        yield Sleep(seconds)
    return (yield effect)
