from django.contrib import admin
from django.http import HttpRequest

from runtime.admin import ResourceAdmin
from runtime.connections.models import StoredConnection


@admin.register(StoredConnection)
class ConnectionAdmin(ResourceAdmin):
    """Connections are made and changed on the Connections page. Here an admin decides which may go to private hosts."""

    list_display = ["name", "kind", "summary", "workspace", "set_by_admin"]
    list_filter = ["kind", "set_by_admin", "workspace"]
    search_fields = ["name", "summary"]
    readonly_fields = ["name", "kind", "summary", "workspace", "updated_at"]
    fields = [*readonly_fields, "set_by_admin"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, stored: StoredConnection, *_: object) -> None:
        stored.save(update_fields=["set_by_admin"])  # The tokens may have been renewed since the row was read.
