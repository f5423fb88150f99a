"""Everything that the editor knows about nodes, functions and comparisons."""

from functools import cache

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from runtime.engine.forms import describe_form
from runtime.engine.functions import FUNCTIONS
from runtime.engine.node import Node
from runtime.engine.rules import COMPARISONS
from runtime.engine.settings import FlowSettings, StepSettings
from runtime.engine.values import Value
from runtime.nodes import kinds

_GROUPS = ("Start and end", "Decide", "Data", "Send", "Repeat and wait")
_SHAPES = ("start", "loop", "step", "decision", "terminal", "jump", "ending")


def _place_in_palette(node: type[Node]) -> tuple[int, int]:
    group = node.kind.group
    return _GROUPS.index(group) if group in _GROUPS else len(_GROUPS), _SHAPES.index(node.kind.shape)


def describe_node(node: type[Node]) -> dict[str, Value]:
    kind = node.kind
    return {
        **{
            name: getattr(kind, name)
            for name in ("type", "title", "group", "summary", "help", "synonyms", "icon", "shape")
        },
        "ports": [{"name": name, "label": label} for name, label in node.ports(kind.defaults).items()],
        "callsOut": kind.calls_out,
        "idleSeconds": kind.idle_seconds,
        "defaults": kind.defaults,
        "fields": describe_form(node),
        "example": {"text": kind.example.text, "config": kind.example.config, "input": kind.example.input},
    }


@cache
def describe_catalog() -> dict[str, Value]:
    return {
        "nodes": [describe_node(node) for node in sorted(kinds().values(), key=_place_in_palette)],
        "functions": [
            {
                name: getattr(function, name)
                for name in ("name", "title", "group", "help", "takes", "arguments", "example", "result")
            }
            for function in FUNCTIONS.values()
        ],
        "comparisons": [
            {
                "op": op,
                "label": comparison.label,
                "dateLabel": comparison.words(of_dates=True),
                "types": comparison.types,
                "needsValue": comparison.needs_value,
            }
            for op, comparison in COMPARISONS.items()
        ],
        "flowSettings": describe_form(FlowSettings),
        "stepSettings": describe_form(StepSettings),
    }


@extend_schema(responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def catalog(request: Request) -> Response:
    """The kinds of node with their forms and help, and the functions and comparisons of formulas."""
    return Response(describe_catalog())
