"""Turning a draft into a version that can run."""

from django.db.models import Max

from accounts.models import User
from runtime.engine.flowfile import FlowFile
from runtime.engine.plan import Plan
from runtime.engine.problems import Problem
from runtime.extending import PUBLISH_HOOKS
from runtime.models import Flow, Version
from runtime.plans import start_of
from runtime.review import review
from runtime.secrets import seal
from runtime.store.admission import admit
from runtime.store.transactions import Outbox, transact


class HasProblems(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems[0].message)
        self.problems = problems


def sound_plan(file: FlowFile, flow: Flow) -> Plan:
    found = review(file, flow.workspace_id)
    if any(problem.is_error for problem in found.problems):
        raise HasProblems(found.problems)
    return found.plan


def without_pins(file: FlowFile) -> FlowFile:
    return file.model_copy(update={"nodes": [node.model_copy(update={"pin": None}) for node in file.nodes]})


def next_number(flow: Flow) -> int:
    return int(flow.versions.aggregate(last=Max("number"))["last"] or 0) + 1


def publish(flow: Flow, file: FlowFile, author: User | None, note: str = "") -> Version:
    file = without_pins(seal(file, flow.workspace_id))
    cap = sound_plan(file, flow).settings.max_concurrent_runs

    def write(outbox: Outbox) -> Version:
        Flow.objects.select_for_update(no_key=True).get(pk=flow.pk)
        version = flow.versions.create(number=next_number(flow), file=file.as_data(), author=author, note=note)
        flow.published = version
        flow.max_concurrent_runs = cap
        flow.save(update_fields=["published", "max_concurrent_runs", "updated_at"])
        admit(outbox, flow.pk)
        for hook in PUBLISH_HOOKS:
            hook(outbox, flow, version)
        return version

    return transact(write)


def snapshot(flow: Flow, file: FlowFile, author: User | None) -> Version:
    """The draft as a test run will find it."""
    file = seal(file, flow.workspace_id)
    sound_plan(file, flow)
    data = file.as_data()
    unchanged = flow.versions.filter(number=None, file=data).first()
    return unchanged or flow.versions.create(number=None, file=data, author=author)


def webhook_path(flow: Flow) -> str | None:
    if flow.published_id is None or start_of(flow.pk, flow.published_id).webhook is None:
        return None
    return f"/hooks/{flow.webhook_key}"
