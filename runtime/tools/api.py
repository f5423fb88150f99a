from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.addresses import is_own_origin, whole_address
from accounts.authentication import BearerAuthentication, caller
from accounts.rights import Right
from runtime.api.flows import flow_for
from runtime.holding import held
from runtime.tools.models import Tool


class Mcp(APIView):
    authentication_classes = [BearerAuthentication]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """The protocol requires this. Programs send no origin, and browsers always do."""
        origin = request.headers.get("Origin")
        if origin is not None and not is_own_origin(origin, request.get_host()):
            raise PermissionDenied("Pages of other sites may not call this address.")
        super().initial(request, *args, **kwargs)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that asks for an event stream must be told 405, by which it knows that there is none."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema("mcp", request=OpenApiTypes.OBJECT, responses={200: OpenApiTypes.OBJECT, 202: None}, tags=["tools"])
    def post(self, request: Request) -> HttpResponse:
        """The Model Context Protocol over Streamable HTTP. Its tools are the flows that you may run and that opt in."""
        from runtime.tools.server import Exchange

        response = HttpResponse(content_type="application/json")
        return held(response, partial(Exchange(caller(request), request, request.body).answer, response))


class FlowToolSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="The MCP endpoint.")
    name = serializers.CharField(allow_null=True, help_text="Null unless the published version opts in.")


class FlowTool(APIView):
    @extend_schema(responses=FlowToolSerializer)
    def get(self, request: Request, flow_id: UUID) -> Response:
        """Where and under what name the flow is offered as a tool."""
        flow_for(request, flow_id, Right.VIEW)
        name = Tool.objects.filter(flow=flow_id).values_list("name", flat=True).first()
        return Response({"url": whole_address(request, "/mcp"), "name": name})
