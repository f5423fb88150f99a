"""What an alert says, in the app and in a message."""

from urllib.parse import urlencode

from runtime.connections.models import StoredConnection
from runtime.engine.values import counted
from runtime.recovery.models import Alert, AlertRule

_HEADLINES: dict[str, tuple[str, str]] = {
    Alert.Kind.FAILING: ("is failing", "works again"),
    Alert.Kind.SILENT: ("has not run when expected", "is running again"),
    Alert.Kind.MAILBOX: ("cannot read its mailbox", "can read its mailbox again"),
    Alert.Kind.MISSED: ("missed its schedule", "missed its schedule"),
}
_UNIT_MINUTES = {"day": 1440, "hour": 60, "minute": 1}
_COUNTED: dict[str, str] = {
    AlertRule.Failures.ALL: "fails",
    AlertRule.Failures.UNPLANNED: "fails other than at a Stop",
}


def span(minutes: int) -> str:
    unit, count = next((unit, minutes // size) for unit, size in _UNIT_MINUTES.items() if not minutes % size)
    return counted(count, unit)


def headline(alert: Alert, *, is_all_clear: bool) -> str:
    again = " again" if alert.is_relapse and not is_all_clear else ""
    return f"“{alert.flow.name}” {_HEADLINES[alert.kind][is_all_clear]}{again}"


def reason(alert: Alert) -> str:
    return alert.run.message if alert.run else alert.cause


def runs_query(alert: Alert) -> str:
    """For the list of runs."""
    query = {"flow": str(alert.flow_id)}
    if alert.kind == Alert.Kind.FAILING:
        query |= {"status": "failure,failed_transient", "ending": alert.node_id, "alert": str(alert.pk), "tries": "all"}
        query |= {"since": alert.began_at.isoformat(), "until": alert.ended_at.isoformat() if alert.ended_at else ""}
    return urlencode({name: value for name, value in query.items() if value})


def paragraphs(alert: Alert, *, is_all_clear: bool) -> list[str]:
    began = f"{alert.began_at:%-d %B, %H:%M} UTC"
    if alert.kind != Alert.Kind.FAILING:
        return [f"The trouble that began on {began} is over." if is_all_clear else alert.cause]
    failed = f"{counted(alert.count, 'run')} failed this way since {began}"
    if is_all_clear:
        undone = f"{failed}, and any that nobody has retried are still undone."
        return [f"A run has succeeded where others failed. {undone}", f"Last failure: {reason(alert)}"]
    until = "has gone an hour without one" if alert.is_relapse else "works again"
    return [reason(alert), f"{failed}. You will hear no more of such failures until the flow {until}."]


def summary(rule: AlertRule, addressed: AlertRule, workspace_id: int) -> str:
    def name(connection_id: object) -> str:
        found = StoredConnection.objects.filter(pk=str(connection_id), workspace=workspace_id).first()
        return f"“{found.name}”" if found else "a connection that is missing"

    places = [f"by mail to {', '.join(addressed.mail_to)}"] if addressed.mail_connection else []
    places += [f"to {name(addressed.chat_connection)}"] if addressed.chat_connection else []
    where = f"Alerts show in Circus and go {' and '.join(places)}." if places else "Alerts show only in Circus."
    if rule.flow_id is None:
        return where
    troubles = [_COUNTED[rule.failures]] if rule.failures in _COUNTED else []
    troubles += [f"has no run for {span(rule.expect_every_minutes)}"] if rule.expect_every_minutes else []
    when = " or ".join(troubles)
    return f"{where} One is raised when the flow {when}." if when else f"{where} This flow’s failures raise none."
