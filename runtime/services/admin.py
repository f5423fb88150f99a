from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.text import slugify

from runtime.services import library
from runtime.services.models import Service, StoredOperation
from runtime.services.openapi.documents import MAX_BYTES, BadDescription
from runtime.services.openapi.reading import read_description
from runtime.services.openapi.servers import is_whole

_MAX_NOTES = 100


class ServiceForm(forms.ModelForm):
    file = forms.FileField(
        label="OpenAPI description",
        help_text=f"OpenAPI 3 or Swagger 2, as one JSON or YAML file of up to {MAX_BYTES >> 20} MiB. Every workspace "
        "gets its operations as nodes. Replacing or deleting it changes no flow.",
    )
    rows: list[StoredOperation]

    class Meta:
        model = Service
        fields = ["file", "name", "address"]

    def clean_address(self) -> str:
        if (address := self.cleaned_data["address"]) and not is_whole(address):
            raise forms.ValidationError("Write a whole web address, with no password or question mark in it.")
        return str(address)

    def clean(self) -> dict[str, Any]:
        given, service = self.cleaned_data, self.instance
        if self.errors:
            return given
        try:
            read = read_description(given["file"].read(MAX_BYTES + 1), given["address"])
            service.name = given["name"] = given["name"] or read.title
            service.key = service.key or self._new_key(service.name)
            self.rows = library.as_rows(service, read.address, read.operations)
        except BadDescription as error:
            raise forms.ValidationError({"file": str(error)}) from None
        more = [f"And {len(read.notes) - _MAX_NOTES:,} more."] if len(read.notes) > _MAX_NOTES else []
        service.version, service.notes = read.version, "\n".join([*read.notes[:_MAX_NOTES], *more])
        return given

    def _new_key(self, name: str) -> str:
        from runtime.services.connectors import CONNECTORS

        if not (key := slugify(name).replace("_", "-")[:50]):
            raise forms.ValidationError({"name": "Give it a name with some Latin letters or digits in it."})
        key += "-api" if key in CONNECTORS else ""
        if Service.objects.filter(key=key).exists():
            message = (
                f"There is already a service “{name}”. Open it to replace its description, or choose another name."
            )
            raise forms.ValidationError({"name": message})
        return key


@admin.register(Service)
class ServiceAdmin(admin.ModelAdmin):
    form = ServiceForm
    list_display = ["name", "version", "nodes", "updated_at"]

    def get_readonly_fields(self, request: HttpRequest, service: Service | None = None) -> list[str]:
        return ["version", "nodes", "notes"] if service else []

    def nodes(self, service: Service) -> int:
        return service.operations.count()

    def save_model(self, request: HttpRequest, service: Service, form: ServiceForm, change: bool) -> None:
        service.save()
        library.offer(service, form.rows)
        messages.success(request, f"The palette now has {len(form.rows):,} of its operations, under “Services”.")
        for note in service.notes.splitlines()[:5]:
            messages.warning(request, note)
