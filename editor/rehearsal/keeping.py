"""A flow's own tests: keeping runs as tests, checking them, and changing what they expect."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from editor.models import Draft
from editor.rehearsal.jobs import carry_out
from editor.rehearsal.models import KeptTest
from editor.rehearsal.past import rehearsable
from runtime.api.refusals import Conflict
from runtime.engine.values import Value, load_json, shorten
from runtime.housekeeping import kin
from runtime.models import Flow, Run

MAX_TESTS = 100
MAX_TEST_MEGABYTES = 4

_NOT_WHOLE = "Only a run that came to its own ending, and whose data is still kept, can be a test."


def tests_of(flow: Flow) -> QuerySet[KeptTest]:
    return KeptTest.objects.filter(flow=flow).defer("recording")


async def _ask(draft: Draft, name: str, **arguments: Value) -> Value:
    return load_json(await carry_out(draft, name, **arguments))


def check_keepable(flow: Flow, run: Run) -> None:
    if tests_of(flow).count() >= MAX_TESTS:
        raise Conflict(f"A flow has at most {MAX_TESTS} tests. Remove one first.")
    _require_whole(flow, run.pk)
    if any(node.get("pin") and node["type"] != "START" for node in run.version.file["nodes"]):
        raise Conflict("This run used pinned results in place of calls. Keep one that ran without them.")


async def recorded(draft: Draft, run_id: UUID) -> dict[str, Value]:
    made: dict[str, Value] = await _ask(draft, "recording", run_id=run_id)
    if "refusal" in made:
        raise Conflict(made["refusal"])
    if len(made["recording"]) > MAX_TEST_MEGABYTES << 20:
        raise Conflict(f"A test holds at most {MAX_TEST_MEGABYTES} MB of data. Keep a smaller run.")
    return made


@transaction.atomic
def keep(flow: Flow, run_id: UUID, made: dict[str, Value], name: str, keeper: User) -> KeptTest:
    """`made` is what `recorded` gave."""
    kin.lock(kin.families_of([run_id]).get(run_id, ()))  # As erasing does, which so cannot miss this copy.
    _require_whole(flow, run_id)
    named = {"name": name or shorten(made["message"], 200), "kept_by": keeper}
    return KeptTest.objects.get_or_create(flow=flow, run_id=run_id, defaults=made | named)[0]


def _require_whole(flow: Flow, run_id: UUID) -> None:
    if not rehearsable(flow.pk).filter(pk=run_id).exists():
        raise Conflict(_NOT_WHOLE)


async def failing_tests(draft: Draft) -> list[Value]:
    return [test for test in (await _ask(draft, "report", most_runs=0))["tests"] if not test["passes"]]


async def played_anew(draft: Draft, test_ids: list[int]) -> list[Value]:
    renewed: list[Value] = await _ask(draft, "renewed", test_ids=test_ids) if test_ids else []
    if len(renewed) < len(test_ids):
        raise Conflict(
            "A test that the draft cannot play to its end cannot be accepted. Keep a newer run in its place."
        )
    return renewed


@transaction.atomic
def accept(renewed: list[Value]) -> None:
    """From now on the tests expect what `played_anew` gave."""
    for test in renewed:
        KeptTest.objects.filter(pk=test.pop("id")).update(**test)
