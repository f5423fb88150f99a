"""Uploading and downloading files."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.exceptions import APIException
from rest_framework.generics import get_object_or_404
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.rights import Right, require
from runtime.api.flows import flow_for
from runtime.api.refusals import storing
from runtime.api.serializers import validated
from runtime.engine.errors import TooLarge
from runtime.files.holding import hold_as_sample
from runtime.files.models import File
from runtime.files.store import PART_BYTES, load_part, save_parts
from runtime.store.threads import read


class FileTooLarge(APIException):
    status_code = 413


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    sample = serializers.BooleanField(default=False, help_text="Keep it with the flow, as an example for the editor.")


@extend_schema(request=UploadSerializer, responses={201: OpenApiTypes.OBJECT})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, flow_id: UUID) -> Response:
    """Answers with the reference to put in a run's input. A file that no run takes within a day is deleted."""
    flow = flow_for(request, flow_id, Right.RUN)
    given = validated(UploadSerializer, request.data)
    if given["sample"]:
        require(request.user, flow.workspace_id, Right.EDIT)
    sent = given["file"]
    parts = iter(partial(sent.read, PART_BYTES), b"")
    try:
        with storing():
            file = save_parts(flow.workspace_id, sent.name, sent.content_type or "", sent.size, parts)
            if given["sample"]:
                hold_as_sample(flow, file)
    except TooLarge as error:
        raise FileTooLarge(f"{error.message}.") from None
    return Response(file.reference(), 201)


class _WhateverIsAccepted(BaseContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class Download(APIView):
    content_negotiation_class = _WhateverIsAccepted

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, file_id: UUID) -> StreamingHttpResponse:
        file = get_object_or_404(File.objects.all(), pk=file_id)
        require(request.user, file.workspace_id, Right.VIEW)
        return as_download(file)


def as_download(file: File) -> StreamingHttpResponse:
    """Always an attachment of no particular type, so that no browser runs it as a page or a script."""
    headers = {
        "Content-Disposition": content_disposition_header(True, file.name),
        "Content-Length": file.size_bytes,
        "Cache-Control": "private, no-store",
    }
    return StreamingHttpResponse(_parts(file, file.parts.count()), "application/octet-stream", headers=headers)


async def _parts(file: File, count: int) -> AsyncIterator[bytes]:
    """Through the shared readers: a thread of its own would keep a pooled connection for as long as the download."""
    for number in range(count):
        yield await read(partial(load_part, file, number))
