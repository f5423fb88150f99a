"""Making a flow from a template, with the tables and sub flows that it brings."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from editor.drafts import create_flow
from editor.gallery.answers import filled
from editor.gallery.catalog import BroughtTable, Template
from editor.models import Draft
from editor.naming import free_name
from runtime.engine.flowfile import read_flow
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.tables.models import Table
from runtime.tables.structure import create_table
from runtime.versions import HasProblems, publish


@dataclass(frozen=True)
class Made:
    draft: Draft
    tables: dict[str, str]
    sub_flows: dict[str, str]


@transaction.atomic
def make(template: Template, answers: Mapping[str, Value], workspace_id: int, author: User) -> Made:
    """The flow itself stays a draft, so that no schedule fires before its maker has looked at it."""
    tables = {key: str(_table(table, workspace_id).pk) for key, table in template.tables.items()}
    sub_flows: dict[str, str] = {}
    for key, file in template.sub_flows.items():
        child = _draft(filled(file, {**answers, **tables, **sub_flows}), workspace_id)
        with suppress(HasProblems):  # An answer was left for later. The calling step says so.
            publish(child.flow, child.read(), author)
        sub_flows[key] = str(child.pk)
    return Made(_draft(filled(template.flow, {**answers, **tables, **sub_flows}), workspace_id), tables, sub_flows)


def _table(table: BroughtTable, workspace_id: int) -> Table:
    name = free_name(table.name, " ", set(Table.objects.filter(workspace=workspace_id).values_list("name", flat=True)))
    rows = [[row.get(column["name"]) for column in table.columns] for row in table.rows]
    return create_table(workspace_id, name, table.columns, rows)


def _draft(file: dict[str, Value], workspace_id: int) -> Draft:
    name = free_name(file["name"], " ", set(Flow.objects.filter(workspace=workspace_id).values_list("name", flat=True)))
    return create_flow(workspace_id, read_flow(file | {"name": name}))
