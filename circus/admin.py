"""The audit trail of every workspace, and of what belongs to none."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.audit_search import SEARCHED, with_words
from accounts.models import AuditEntry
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
