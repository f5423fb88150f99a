"""Puts masks in place of the keys that earlier releases stored in clear, in addresses, headers and data."""

import logging
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from django.db import migrations


def hide_typed_keys(apps: Any, _schema_editor: object) -> None:
    """A plan puts the keys back, so a run that waits in such a version goes on as before."""
    from editor.flow_files.filing import digest_of_draft
    from runtime.housekeeping.keys import unreadable_secret

    # Encrypted under a wrong key, they would be lost. A restored copy's key is meant to differ.
    if not apps.get_model("housekeeping", "Standby").objects.exists() and unreadable_secret():
        logging.getLogger(__name__).warning(
            "The encryption key opens none of the secrets, so keys typed into earlier versions were left in clear."
        )
        return
    filed = apps.get_model("flow_files", "Filed").objects
    for flow_id, workspace_id in list(apps.get_model("runtime", "Flow").objects.values_list("pk", "workspace")):
        masks: dict[str, str] = {}
        for model in (apps.get_model("runtime", "Version"), apps.get_model("editor", "Draft")):
            for pk in list(model.objects.filter(flow=flow_id).values_list("pk", flat=True)):
                row = model.objects.filter(pk=pk)
                data = row.values_list("file", flat=True).get()
                if changed := _seal(data, workspace_id, masks):
                    row.update(file=data)
                    before, after = map(digest_of_draft, changed)
                    filed.filter(flow=flow_id, digest=before).update(digest=after)
        if masks:
            _hide_in_tests(apps.get_model("rehearsal", "KeptTest").objects.filter(flow=flow_id), masks)


def _seal(data: Any, workspace_id: int, masks: dict[str, str]) -> Any:
    """Changes the nodes' settings alone, and notes each key's mask. Gives the file before and after, if they differ."""
    from runtime.engine.flowfile import read_flow
    from runtime.secrets import seal, secret_texts

    before = read_flow(data)
    if (after := seal(before, workspace_id)) is before:
        return None
    for entry, node in zip(data["nodes"], after.nodes, strict=True):
        entry["config"] = node.config
    after_texts = secret_texts(after)
    masks |= {text: mask for way, text in secret_texts(before).items() if (mask := after_texts.get(way, text)) != text}
    return before, after


def _hide_in_tests(tests: Any, masks: dict[str, str]) -> None:
    """A kept test holds its requests, with a stand-in for each hidden value, and must still find them the same."""
    from editor.rehearsal.past import STAND_IN
    from runtime.engine.redaction import MASK
    from runtime.engine.values import dump_json, load_json

    for pk in list(tests.values_list("pk", flat=True)):
        recording = load_json(tests.values_list("recording", flat=True).get(pk=pk))
        for exchange in recording["exchanges"]:
            request = dump_json(exchange["request"]).decode()
            for text, mask in masks.items():
                for spelling in (text, quote(text, safe=""), dump_json(text).decode()[1:-1]):
                    key = re.escape(dump_json(spelling).decode()[1:-1])
                    request = re.sub(rf'(?<=["/:=>]){key}(?=["\\/@&?<])', mask.replace(MASK, STAND_IN), request)
                exchange["summary"] = exchange["summary"].replace(f"/{text}", f"/{MASK}")
            with suppress(ValueError):  # A key of two or three characters may have matched the JSON around it.
                exchange["request"] = load_json(request)
        tests.filter(pk=pk).update(recording=dump_json(recording).decode())


class Migration(migrations.Migration):
    dependencies = [
        ("flow_files", "0002_digests_of_files"),
        ("connections", "0001_connections"),
        ("housekeeping", "0001_retention_and_standby"),
        ("editor", "0001_drafts"),
        ("rehearsal", "0001_kept_tests"),
        ("runtime", "0003_tabs"),
        ("services", "0001_services_and_operations"),
    ]
    operations = [migrations.RunPython(hide_typed_keys, migrations.RunPython.noop)]
