"""Django admin. Flows are changed in the editor and runs by the engine, so here both are only looked at or ended."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.utils.html import format_html

from accounts.audit import record
from accounts.models import User
from runtime import control
from runtime.engine.values import dump_json
from runtime.housekeeping.paging import FirstPages
from runtime.housekeeping.retention import retention_of
from runtime.housekeeping.wording import in_words
from runtime.insight.filtering import RunFilter
from runtime.models import AllowedHost, Flow, Run, Version
from runtime.recovery import batches
from runtime.recovery.models import Batch
from runtime.store.chunks import events_after
from runtime.uses import uses_of

MOST_LOG_LINES = 500

# The search index is told of these too, or a rare value would be looked for in every run.
_INDEXED_FILTERS = {
    "status__exact": "status",
    "trigger__exact": "trigger",
    "flow__id__exact": "flow",
    "workspace__id__exact": "workspace",
}


class ReadOnlyAdmin(admin.ModelAdmin):
    paginator = FirstPages
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ResourceAdmin(admin.ModelAdmin):
    """For flows, tables and connections. Admin deletes nothing while it has uses to list."""

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        uses = uses_of(resources := list(objs))
        protected = [f"“{resource}” is used by {use}." for resource in resources for use in uses[resource.pk]]
        counts = {self.opts.verbose_name_plural: len(resources)}
        return [self.describe_deletion(resource) for resource in resources], counts, set(), protected

    def describe_deletion(self, resource: Any) -> str:
        """In place of Django's own list, which would load every run of a flow."""
        return str(resource)


@admin.register(Flow)
class FlowAdmin(ResourceAdmin, ReadOnlyAdmin):
    list_display = ["name", "workspace", "published", "state", "updated_at"]
    list_filter = ["workspace", "is_paused", "is_archived"]
    search_fields = ["name"]
    ordering = ["name"]
    fields = readonly_fields = (
        "name",
        "workspace",
        "published",
        "state",
        "history",
        "retention",
        "created_at",
        "updated_at",
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flow]:
        return Flow.objects.select_related("workspace", "published").defer("published__file")

    def view_on_site(self, flow: Flow) -> str:
        return f"/flows/{flow.pk}/"

    def state(self, flow: Flow) -> str:
        if flow.is_archived or flow.is_paused:
            return "Archived" if flow.is_archived else "Paused"
        return "Live" if flow.published_id else "Draft"

    def retention(self, flow: Flow) -> str:
        return in_words(retention_of(flow))

    def history(self, flow: Flow) -> str:
        return format_html(
            '<a href="/admin/runtime/run/?flow__id__exact={0}">Runs</a>, '
            '<a href="/admin/runtime/version/?flow__id__exact={0}">versions</a>',
            flow.pk,
        )

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return True

    def describe_deletion(self, resource: Flow) -> str:
        return f"{resource}, with its versions, its memory and {resource.runs.count():,} runs"

    def delete_model(self, request: HttpRequest, obj: Flow) -> None:
        control.delete_flow(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Flow]) -> None:
        for flow in queryset:
            control.delete_flow(flow)


@admin.register(Version)
class VersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "flow", "author", "created_at"]
    list_filter = ["flow"]
    search_fields = ["flow__name"]
    ordering = ["-pk"]
    sortable_by = ()
    fields = readonly_fields = ("flow", "number", "note", "author", "created_at", "flow_file")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return Version.objects.select_related("flow", "author").defer("file")

    def flow_file(self, version: Version) -> str:
        return format_html("<code>{}</code>", dump_json(version.file).decode())


class OpenFilter(admin.SimpleListFilter):
    title, parameter_name = "progress", "open"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("yes", "Not yet ended")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        # As a subquery it is read from the small index of open runs, and not found by going through all of them.
        still_open = Run.objects.filter(ended_at=None).order_by().values("pk")
        return queryset.filter(pk__in=still_open) if self.value() else queryset


def _record_by_flow(request: HttpRequest, verb: str, counts: Mapping[UUID, int]) -> None:
    for flow in Flow.objects.filter(pk__in=[flow_id for flow_id, count in counts.items() if count]):
        action = f"{verb} {counts[flow.pk]:,} run{pluralize(counts[flow.pk])} of"
        record(str(request.user), flow.workspace_id, action, flow.name, "In Administration.", path=f"/flows/{flow.pk}/")


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    """Always newest first: any other order would sort the whole table."""

    sortable_by = list_select_related = ()
    list_display = ["created_at", "flow", "outcome", "message", "trigger"]
    list_filter = [OpenFilter, "status", "trigger", "is_test", "workspace", "flow"]
    search_fields = ["message"]
    search_help_text = "A run’s id, or words from its message or its input."
    fields = readonly_fields = (
        *("id", "flow", "version", "outcome", "message", "code", "ended_by", "node_id", "waiting_for", "trigger"),
        *("started_by", "parent", "retry_of", "node_executions", "cost", "external_execution_id", "created_at"),
        *("ended_at", "log"),
    )
    actions = ["cancel", "retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.prefetch_related("flow").defer("packed_output")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Run], search_term: str) -> Any:
        with suppress(ValueError):
            return queryset.filter(pk=UUID(search_term.strip())), False
        given = {name: request.GET.get(key, "") for key, name in _INDEXED_FILTERS.items()}
        return RunFilter({**given, "search": search_term}, queryset).qs, False

    def view_on_site(self, run: Run) -> str:
        return f"/runs/{run.pk}/"

    def outcome(self, run: Run) -> str:
        if run.status != Run.Status.CANCELLED:
            return run.get_status_display()
        return {"user": "Stopped by a person", "node": "Cancelled by the flow"}.get(run.ended_by or "", "Cut off")

    def log(self, run: Run) -> str:
        lines = list(islice((event for event in events_after(run.pk, 0) if "message" in event), MOST_LOG_LINES + 1))
        context = {"lines": lines[:MOST_LOG_LINES], "has_more": len(lines) > MOST_LOG_LINES, "run": run}
        return render_to_string("admin/run_log.html", context)

    @admin.action(description="Cancel the selected runs")
    def cancel(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        assert isinstance(request.user, User)
        chosen = list(batches.candidates(runs, Batch.Action.CANCEL).values_list("pk", "flow"))
        for run_id, _ in chosen:
            control.cancel(run_id, request.user)
        _record_by_flow(request, "cancelled", Counter(flow_id for _, flow_id in chosen))
        messages.info(request, f"Cancelled: {len(chosen)}. Runs that had already ended stay as they were.")

    @admin.action(description="Retry the selected runs")
    def retry(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        assert isinstance(request.user, User)
        chosen = batches.candidates(runs, Batch.Action.RETRY)
        flow_ids = set(chosen.values_list("flow", flat=True))
        by_flow = {flow_id: batches.retry_now(request.user, chosen.filter(flow=flow_id)) for flow_id in flow_ids}
        _record_by_flow(request, "retried", {flow_id: outcomes[""] for flow_id, outcomes in by_flow.items()})
        outcomes = sum(by_flow.values(), Counter[str]())
        messages.info(request, f"Retried: {outcomes.pop('', 0)}. Only runs that failed for now can be retried.")
        for reason, count in outcomes.items():
            messages.warning(request, f"Left out: {count}. {reason}")


@admin.register(AllowedHost)
class AllowedHostAdmin(admin.ModelAdmin):
    list_display = ["host", "note"]
    search_fields = ["host", "note"]
