"""Telling whether a draft or a file holds work that is kept nowhere else."""

from textwrap import wrap

from editor.flow_files.documents import digest_of
from editor.flow_files.models import Filed
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.models import Flow

_CHARACTERS = 16
_FILES = 3


def _digest(file: FlowFile) -> str:
    """Without positions, which the editor fills in by itself, and pins, which an import keeps."""
    return digest_of(file.model_dump(exclude={"nodes": {"__all__": {"position", "pin"}}}))[:_CHARACTERS]


def _noted(flow: Flow) -> list[str]:
    """The draft's digest, and then the files'."""
    filed = Filed.objects.filter(flow=flow).first()
    return wrap(filed.digest, _CHARACTERS) if filed else ["0" * _CHARACTERS]


def note_as_filed(flow: Flow, file_digest: str, draft: FlowFile | None) -> None:
    """`draft` is None where the file holds the published version."""
    of_draft, *earlier = _noted(flow)
    files = list(dict.fromkeys([file_digest[:_CHARACTERS], *earlier]))[:_FILES]
    digest = "".join([_digest(draft) if draft else of_draft, *files])
    Filed.objects.update_or_create(flow=flow, defaults={"digest": digest})


def was_filed(flow: Flow, file_digest: str) -> bool:
    """Whether an export wrote this file, or an import read it."""
    return file_digest[:_CHARACTERS] in _noted(flow)[1:]


def is_kept_elsewhere(flow: Flow, draft: FlowFile) -> bool:
    """In a file, or as the published version."""
    digest = _digest(draft)
    return _noted(flow)[0] == digest or bool(flow.published and _digest(read_flow(flow.published.file)) == digest)
