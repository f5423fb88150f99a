"""The audit trail in admin: reading all of it, and recording admin's forms and deletions.

A list's other actions record what they did themselves, since only they know what they left out.
"""

from typing import Any

from django.contrib import admin
from django.contrib.admin import actions
from django.contrib.admin.models import LogEntry
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from accounts.audit import record
from accounts.audit_search import SEARCHED, with_words
from accounts.models import AuditEntry, Workspace
from runtime.admin import ReadOnlyAdmin


@admin.register(AuditEntry)
class AuditAdmin(ReadOnlyAdmin):
    list_display = ["at", "what", "workspace"]
    list_filter = ["workspace"]
    search_fields = SEARCHED
    ordering = ["-pk"]
    sortable_by = []
    list_select_related = []

    @admin.display(description="What happened")
    def what(self, entry: AuditEntry) -> str:
        notes = ", ".join(filter(None, [entry.details, f"{entry.times} times" if entry.times > 1 else ""]))
        return f"{entry} ({notes})" if notes else str(entry)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("workspace")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return with_words(queryset, search_term), False


def _workspace_of(thing: object) -> int | None:
    return thing.pk if isinstance(thing, Workspace) else getattr(thing, "workspace_id", None)


@receiver(post_save, sender=LogEntry)
def _record_form(instance: LogEntry, **_: object) -> None:
    """Admin's own log names the fields that were changed, but not their values. It is written before a deletion."""
    assert instance.content_type
    if instance.is_change() and instance.change_message == "[]":
        return
    thing = instance.content_type.get_all_objects_for_this_type(pk=instance.object_id).first()
    verb = "added" if instance.is_addition() else "deleted" if instance.is_deletion() else "changed"
    details = f"In Administration. {instance.get_change_message()}"
    record(
        instance.user, _workspace_of(thing), f"{verb} the {instance.content_type.name}", instance.object_repr, details
    )


@admin.action(permissions=["delete"], description="Delete selected %(verbose_name_plural)s")
def delete_selected(model_admin: admin.ModelAdmin, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
    """Django logs the deletion of several things in one statement, which sends no signal."""
    things = [(_workspace_of(thing), str(thing)) for thing in chosen]
    question = actions.delete_selected(model_admin, request, chosen)
    if question is None and len(things) > 1:
        action = f"deleted the {model_admin.opts.verbose_name}"
        for workspace_id, name in things:
            record(str(request.user), workspace_id, action, name, "In Administration.")
    return question


admin.site.add_action(delete_selected)
