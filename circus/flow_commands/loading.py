"""Putting flow files into the scratch installation."""

import os
from collections.abc import Mapping

from django.db import transaction

from accounts.people import ensure_person
from circus.flow_commands.base import Unusable
from circus.schema import make_tables
from editor.flow_files.documents import Document
from editor.flow_files.importing import Imported, import_documents
from editor.flow_files.json_files import json_in
from runtime.connections.models import StoredConnection
from runtime.connections.saving import BadSettings, save_connection
from runtime.extending import PUBLISH_HOOKS
from runtime.outgoing.credentials import KINDS


def load(documents: list[Document], variables: Mapping[str, str]) -> list[Imported]:
    make_tables()
    # Publishing would set schedules going and read mailboxes, which belong to the real installation.
    PUBLISH_HOOKS.clear()
    user = ensure_person("command-line@circus.invalid", admin=True)
    workspace_id = user.memberships.get().workspace_id
    needed = {(each.name, each.kind): each for document in documents for each in document.needs.connections.values()}
    for each in needed.values():
        if text := variables.get(each.variable):
            if each.kind not in KINDS or not isinstance(settings := json_in(os.fsencode(text), each.variable), dict):
                raise Unusable(f"{each.variable} must be a JSON object: the settings of a kind of connection.")
            try:
                save_connection(StoredConnection(workspace_id=workspace_id, kind=each.kind), each.name, settings, user)
            except BadSettings as error:
                raise Unusable(f"{each.variable}: {error}") from None
    with transaction.atomic():
        return import_documents(documents, workspace_id, variables)
