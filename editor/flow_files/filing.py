"""Telling whether a draft or a file holds work that is kept nowhere else."""

from editor.flow_files.documents import digest_of
from editor.flow_files.models import Filed
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.models import Flow

_FILES = 20


def digest_of_draft(file: FlowFile) -> str:
    """Without positions, which the editor fills in by itself, and pins, which an import keeps."""
    return digest_of(file.model_dump(exclude={"nodes": {"__all__": {"position", "pin"}}}))


def note_as_filed(flow: Flow, file_digest: str, draft: FlowFile | None) -> None:
    """`draft` is None where the file holds the published version."""
    filed = Filed.objects.filter(flow=flow).first() or Filed(flow=flow)
    filed.digest = digest_of_draft(draft) if draft else filed.digest
    filed.file_digests = list(dict.fromkeys([file_digest, *filed.file_digests]))[:_FILES]
    filed.save()


def was_filed(flow: Flow, file_digest: str) -> bool:
    """Whether an export wrote this file, or an import read it."""
    return any(file_digest in filed.file_digests for filed in Filed.objects.filter(flow=flow))


def is_kept_elsewhere(flow: Flow, draft: FlowFile) -> bool:
    """In a file, or as the published version."""
    digest = digest_of_draft(draft)
    is_filed = Filed.objects.filter(flow=flow, digest=digest).exists()
    return is_filed or bool(flow.published and digest_of_draft(read_flow(flow.published.file)) == digest)
