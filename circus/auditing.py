"""Records every change that succeeds through the API, so that no route has to remember to."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import DatabaseError
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from rest_framework.permissions import SAFE_METHODS

from accounts.audit import DETAILS, record
from accounts.models import User
from circus.audit_wording import REACHED_STATUS, REPEATED, UNRECORDED, WORDING
from runtime.api.later import Undecided
from runtime.approvals.models import Approval

logger = logging.getLogger(__name__)

_API = "api/v1/"
# By the first word of an address: the model, and the ways from it to its workspace and its name, and its page.
_SUBJECTS = {
    "flows": ("runtime.Flow", "workspace", "name", "/flows/{}/"),
    "gallery": ("runtime.Flow", "workspace", "name", "/flows/{}/"),
    "runs": ("runtime.Run", "workspace", "flow__name", "/runs/{}/"),
    "tables": ("tables.Table", "workspace", "name", "/tables/{}/"),
    "connections": ("connections.StoredConnection", "workspace", "name", "/connections/"),
    "memory": ("runtime.MemoryEntry", "workspace", "key", "/memory/"),
    "workspaces": ("accounts.Workspace", "pk", "name", ""),
}


@dataclass
class Subject:
    workspace_id: int | None
    name: str = ""
    path: str = ""


class Auditing(MiddlewareMixin):
    """The subject is looked up before the view runs, since the view may delete it or move it."""

    def process_view(self, request: HttpRequest, view: Any, _: object, arguments: dict[str, Any]) -> None:
        if request.method in SAFE_METHODS:
            return
        if (route := _route_of(request)) and route not in UNRECORDED:
            request.META["AUDITED"] = _subject(route, next(iter(arguments.values()), None))

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if isinstance(response, Undecided):
            response.when_decided = partial(_record_success, request, response)
        else:
            _record_success(request, response)
        return response


def _record_success(request: HttpRequest, response: HttpResponseBase) -> None:
    try:
        if "AUDITED" in request.META and response.status_code < 300 and isinstance(request.user, User):
            _record_call(request, request.user, getattr(response, "data", None))
    except DatabaseError:
        # The change has been made, and a caller who was told otherwise would make it again.
        logger.exception("%s %s by %s is missing from the audit trail", request.method, request.path, request.user)


def _route_of(request: HttpRequest) -> str:
    route = request.resolver_match.route if request.resolver_match else ""
    return re.sub("<.+?>", "*", route.removeprefix(_API)).strip("/") if route.startswith(_API) else ""


def _subject(route: str, key: object) -> Subject | None:
    if key is None or (kind := _SUBJECTS.get(route.partition("/")[0])) is None:
        return None
    model, workspace, name, page = kind
    with suppress(ValidationError, ValueError):
        for workspace_id, called in apps.get_model(model).objects.filter(pk=key).values_list(workspace, name):
            return Subject(workspace_id, called, page.format(key))
    return None


def _record_call(request: HttpRequest, user: User, data: object) -> None:
    route, reply = _route_of(request), data if isinstance(data, dict) else {}
    call = f"{request.method} {route}"
    if call in REACHED_STATUS and reply.get("status") != REACHED_STATUS[call]:
        return
    before = request.META["AUDITED"]
    is_renamed = before and call in {"PUT flows/*", "PUT tables/*", "PATCH workspaces/*"}
    subject = (is_renamed and _subject(route, reply.get("id"))) or before or _subject(route, reply.get("id"))
    details = request.META.get(DETAILS, "")
    places: set[int | None] = {*user.workspaces_acted_in, *([subject.workspace_id] if subject else [])}
    action, about = WORDING.get(call, f"called {call}"), subject or Subject(None)
    for workspace_id in places or [None]:
        record(user, workspace_id, action, about.name, details, path=about.path, repeats=call in REPEATED)


@receiver(post_save, sender=Approval)
def _record_answer(instance: Approval, created: bool, raw: bool, update_fields: object, **_: object) -> None:
    """An answer may come by a mailed link, from someone without an account. The question may hold a run's data."""
    if instance.decided_by and not (created or raw or update_fields):
        action, path = f"{instance.decision} a request of", f"/runs/{instance.run_id}/"
        record(instance.decided_by, instance.workspace_id, action, instance.run.flow.name, path=path)
