"""Saving a connection. A secret can be replaced, but never read back or pointed at another host."""

from contextlib import suppress

from django.db.models import F
from django.utils import timezone
from pydantic import ValidationError

from accounts.models import User
from runtime.api.refusals import Conflict
from runtime.connections.models import StoredConnection
from runtime.connections.opening import stored_secrets
from runtime.connections.typed_keys import flow_with_a_key_for
from runtime.connections.uses import signs_in_by_browser
from runtime.engine.errors import StepError
from runtime.engine.forms import complaints, form_fields
from runtime.engine.redaction import MASK
from runtime.engine.values import Value, dump_json, shorten
from runtime.outgoing.credentials import KINDS
from runtime.outgoing.credentials.declaring import Credentials
from runtime.secrets import encrypt
from runtime.sentences import as_sentence


class ChangedMeanwhile(Conflict):
    def __init__(self) -> None:
        super().__init__("Someone changed this connection after you opened it, so nothing was saved. Open it again.")


class BadSettings(Exception):
    def __init__(self, mistakes: list[tuple[str | None, str]]) -> None:
        """Each mistake is a setting's name and a sentence."""
        super().__init__(" ".join(sentence for _, sentence in mistakes))
        self.mistakes = mistakes


def save_connection(
    stored: StoredConnection, name: str, typed: dict[str, Value], author: User, offered: Credentials | None = None
) -> StoredConnection:
    """In `typed`, a mask stands for the secret that is stored or, in a new connection, for that of `offered`."""
    changes = _changes(stored, typed, author, offered)
    changes["name"] = name or shorten(changes["summary"], 100)
    if stored._state.adding:
        return StoredConnection.objects.create(workspace_id=stored.workspace_id, kind=stored.kind, **changes)
    # Only onto the row that was judged, or one person's secret could be joined with another's host.
    as_judged = StoredConnection.objects.filter(pk=stored.pk, updated_at=stored.updated_at)
    if "encrypted_tokens" in changes:
        changes |= {"revision": F("revision") + 1, "renewing_until": 0}
    if not as_judged.update(**changes, updated_at=timezone.now()):
        raise ChangedMeanwhile
    stored.refresh_from_db()
    return stored


def split_secrets(settings: Credentials) -> tuple[dict[str, Value], dict[str, str]]:
    """The settings as anyone may see them, and what their masks stand for."""
    data = settings.model_dump(by_alias=True, exclude_defaults=True)
    secrets = {setting: data[setting] for setting in settings.hidden_fields() if setting in data}
    return data | dict.fromkeys(secrets, MASK), secrets


def _changes(
    stored: StoredConnection, typed: dict[str, Value], author: User, offered: Credentials | None
) -> dict[str, Value]:
    kind, before = KINDS[stored.kind], offered
    earlier = split_secrets(offered)[1] if offered else stored_secrets(stored) or {}
    if not stored._state.adding:
        with suppress(ValidationError):
            before = kind.model_validate(stored.settings | earlier)
    labels = {setting: form.label for setting, _, form in form_fields(kind)}
    kept = [setting for setting in labels if MASK in str(typed.get(setting))]
    if lost := [setting for setting in kept if setting not in earlier or typed[setting] != MASK]:
        raise BadSettings([(setting, f"“{labels[setting]}” is not stored. Enter it again.") for setting in lost])
    settings = _read(kind, typed | {setting: earlier[setting] for setting in kept})
    shown, secrets = split_secrets(settings)
    changes: dict[str, Value] = {
        "summary": _describe(settings),
        "settings": shown,
        "encrypted_secrets": encrypt(dump_json(secrets).decode()),
    }
    if stored._state.adding:
        changes["set_by_admin"] = author.is_superuser
    if before is None or before.destination() != settings.destination():
        if kept:
            reason = "You changed where or how it is sent, so enter it again."
            raise BadSettings([(setting, f"“{labels[setting]}”: {reason}") for setting in kept])
        has_other_host = changes["summary"].partition("/")[0] != stored.summary.partition("/")[0]
        if has_other_host and not stored._state.adding and (flow := flow_with_a_key_for(stored)):
            raise Conflict(
                f"A key that was typed into “{flow.name}” goes wherever this connection leads, so that cannot be "
                "changed. Add a connection for the new address, choose it in the step, and enter the key again."
            )
        changes |= {"set_by_admin": author.is_superuser, "encrypted_tokens": ""}
    elif secrets != earlier and not signs_in_by_browser(stored):
        changes["encrypted_tokens"] = ""  # Or the old token would let a wrong secret pass its test.
    return changes


def _read(kind: type[Credentials], data: dict[str, Value]) -> Credentials:
    try:
        return kind.model_validate({name: value for name, value in data.items() if value is not None})
    except ValidationError as error:
        raise BadSettings(list(complaints(kind, error))) from None


def _describe(settings: Credentials) -> str:
    try:
        return settings.describe()
    except StepError as error:
        raise BadSettings([(next(iter(settings.secret_fields())), as_sentence(error.message))]) from None
