"""Everything that the editor is told about a flow file: its problems, its cards and its endings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from runtime.engine import story
from runtime.engine.checks import Survey, find_problems
from runtime.engine.flowfile import FlowFile
from runtime.engine.formulas.words import Words
from runtime.engine.plan import Plan
from runtime.engine.planning import setting_holding
from runtime.engine.problems import Problem
from runtime.engine.values import Value
from runtime.extending import CHECKS
from runtime.models import Flow
from runtime.plans import plan_of


@dataclass(frozen=True)
class Review:
    plan: Plan
    problems: list[Problem]
    cards: dict[str, dict[str, Value]]
    endings: list[dict[str, Value]]

    def as_data(self) -> dict[str, Value]:
        return {
            "problems": [problem.as_data() for problem in self.problems],
            "cards": self.cards,
            "endings": self.endings,
        }


def review(file: FlowFile, workspace_id: int, removed_labels: Mapping[str, str] | None = None) -> Review:
    """`removed_labels` names deleted nodes that formulas still read."""
    plan = plan_of(file, workspace_id)
    called = {str(flow.pk): flow for flow in Flow.objects.filter(workspace=workspace_id, pk__in=plan.flows_called)}
    survey = Survey(plan)
    labels = {**(removed_labels or {}), **{node.node_id: node.label for node in survey.nodes}}
    words = Words(labels, {key: flow.name for key, flow in called.items()})
    problems = [*find_problems(survey), *_sub_flow_problems(plan, called)]
    problems += (problem for check in CHECKS for problem in check(plan, workspace_id))
    problems.sort(key=lambda problem: not problem.is_error)
    return Review(plan, problems, story.cards(survey, words), story.endings(survey, words))


def _sub_flow_problems(plan: Plan, called: dict[str, Flow]) -> Iterator[Problem]:
    for node in plan.nodes.values():
        for flow_id in node.settings.flows_called() if node.settings else ():
            setting = setting_holding(node.settings.model_dump(by_alias=True), flow_id) if node.settings else None
            if (flow := called.get(flow_id)) is None:
                message = f"{node.name}: The flow to run is not in this workspace. Choose another."
                yield Problem("BAD_CONFIG", node.node_id, message, setting=setting)
            elif flow.published_id is None:
                message = f"{node.name} runs the published version of “{flow.name}”, which has none. Publish it."
                yield Problem("SUB_FLOW_NOT_PUBLISHED", node.node_id, message, setting=setting)
