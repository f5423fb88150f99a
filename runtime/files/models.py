import uuid

from django.db import models

from accounts.models import Workspace
from runtime.engine.values import Value
from runtime.models import Flow, MemoryEntry, Run
from runtime.outgoing.files import FILE_KEY


class File(models.Model):
    """In the database, so that every machine sees it and one backup has everything. It never changes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    media_type = models.CharField(max_length=255)
    size_bytes = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    kept_until = models.DateTimeField(null=True, help_text="Set until something holds it.")

    def __str__(self) -> str:
        return self.name

    def reference(self) -> dict[str, Value]:
        return {FILE_KEY: str(self.id), "name": self.name, "type": self.media_type, "size": self.size_bytes}


class Part(models.Model):
    """Small enough to be written without holding up runs. Compressed with Zstandard."""

    pk = models.CompositePrimaryKey("file_id", "number")
    file = models.ForeignKey(File, models.CASCADE, related_name="parts", db_index=False)
    number = models.IntegerField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Part {self.number} of {self.file_id}"


class Hold(models.Model):
    """A file stays for as long as a run holds it, a flow has it as a sample, or it is remembered."""

    file = models.ForeignKey(File, models.CASCADE, related_name="holds", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    flow = models.ForeignKey(Flow, models.CASCADE, null=True, related_name="+")
    memory_entry = models.ForeignKey(MemoryEntry, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "run"], name="one_hold_a_run")]

    def __str__(self) -> str:
        return f"Hold on {self.file_id}"
