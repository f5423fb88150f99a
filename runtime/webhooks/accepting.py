"""Storing the run that a webhook's call asks for."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from runtime.engine.values import Value, dump_json, load_json
from runtime.models import Flow
from runtime.nodes.start import BadInput
from runtime.nodes.start.webhook import Signature
from runtime.plans import start_of
from runtime.store.crowding import crowding
from runtime.store.pausing import PAUSED
from runtime.store.retrying import needs_no_person, start_retry, tries_of
from runtime.store.sql import as_id
from runtime.store.starting import NewRun, start
from runtime.store.transactions import Outbox
from runtime.triggers.launching import published_start
from runtime.triggers.listening import listeners_to
from runtime.webhooks.bodies import Refused, media_type_in, payload_json_in
from runtime.webhooks.compression import compression_in, unpacked
from runtime.webhooks.multipart import file_payload, multipart_payload
from runtime.webhooks.repeats import event_key, senders_key
from runtime.webhooks.signatures import check_signature

SAMPLE_TAKEN = "The call was taken as a sample. Nothing runs until the flow is published."


@dataclass
class Delivery:
    key: str
    run_id: UUID
    payload_json: bytes
    """Empty while the body is still to be read by `read_slow_body`."""
    context: dict[str, Value]
    headers: dict[str, str]
    body: bytes
    """As it was sent."""
    unpacked_body: bytes | None = None

    @cached_property
    def payload(self) -> Value:
        """Most flows need it only in the worker."""
        return load_json(self.payload_json)


_FLOW = "SELECT id, workspace_id, published_id, max_concurrent_runs, is_paused FROM runtime_flow WHERE webhook_key = %s"


def no_such_webhook() -> Refused:
    return Refused(404, "No published flow has this webhook address.")


def accept(outbox: Outbox, delivery: Delivery) -> tuple[UUID, str] | Refused:
    """The run, and when to answer. A refusal is returned, since raising it would undo the others in this commit."""
    if not (found := outbox.sql.rows(_FLOW, [delivery.key])):
        return no_such_webhook()
    flow_id, workspace_id, version_id, cap, is_paused = found[0]
    if is_paused:  # 503 asks the sender to deliver it again later.
        _offer_as_sample(delivery)
        return Refused(503, PAUSED)
    if version_id is None or (node := start_of(as_id(flow_id), version_id)).webhook is None:
        return Refused(200, SAMPLE_TAKEN) if _offer_as_sample(delivery) else no_such_webhook()
    if crowded := crowding(outbox.sql, as_id(flow_id), is_capped=cap is not None):
        return Refused(crowded.status, str(crowded))
    webhook, key = node.webhook, senders_key(delivery.headers)
    try:
        if webhook.signature:
            _check_signature(webhook.signature, delivery)
        input_json = (
            dump_json(node.accept_from_outside(delivery.payload)) if node.reads_input else delivery.payload_json
        )
    except Refused as refusal:
        return refusal
    except BadInput as error:
        _offer_as_sample(delivery)
        return Refused(400, str(error))
    if webhook.deduplicate:
        payload = None if webhook.deduplicate.by == "header" else delivery.payload
        key = event_key(webhook.deduplicate, delivery.headers, payload) or key
    run = NewRun(
        id=delivery.run_id,
        workspace_id=workspace_id,
        flow_id=as_id(flow_id),
        version_id=version_id,
        is_capped=cap is not None,
        trigger="webhook",
        input_json=input_json,
        context=delivery.context,
        idempotency_key=key,
    )
    run_id = start(outbox, run)
    if run_id == run.id:
        return run_id, webhook.respond
    if webhook.deduplicate:
        _offer_as_sample(delivery)
    return _latest_try(outbox, run_id), webhook.respond


def read_slow_body(delivery: Delivery) -> None:
    """Gives the delivery its payload. Nothing is stored for a caller whom `accept` would turn away unread."""
    if (flow := Flow.objects.filter(webhook_key=delivery.key).first()) is None:
        raise no_such_webhook()
    if flow.is_paused:
        raise Refused(503, PAUSED)
    if (webhook := published_start(flow).webhook) is None and not listeners_to(delivery.key).exists():
        raise no_such_webhook()
    body, content_type = delivery.body, delivery.headers.get("content-type", "")
    if compression := compression_in(delivery.headers):
        delivery.unpacked_body = body = unpacked(body, compression)
    if webhook and webhook.signature:
        _check_signature(webhook.signature, delivery)
    if body and media_type_in(content_type) == "multipart/form-data":
        delivery.payload_json = dump_json(multipart_payload(body, content_type, flow.workspace_id))
    else:
        as_json = payload_json_in(body, content_type)
        delivery.payload_json = as_json or dump_json(file_payload(body, delivery.headers, flow.workspace_id))


def _check_signature(signature: Signature, delivery: Delivery) -> None:
    """Some senders sign before they pack the body, and some after."""
    bodies = [delivery.body] if delivery.unpacked_body is None else [delivery.body, delivery.unpacked_body]
    try:
        check_signature(signature, delivery.headers, *bodies)
    except Refused as refusal:
        listeners_to(delivery.key).update(refusal=str(refusal))
        raise


def _offer_as_sample(delivery: Delivery) -> bool:
    return bool(listeners_to(delivery.key).update(heard={"payload": delivery.payload}))


def _latest_try(outbox: Outbox, first_id: UUID) -> UUID:
    """A sender that delivers an event again gets a retry, where that needs nobody's decision."""
    latest = tries_of(first_id)[0]
    return (
        start_retry(outbox, latest.pk, None)
        if needs_no_person(latest.pk, latest.status, latest.code, latest.unsure_calls)
        else latest.pk
    )
