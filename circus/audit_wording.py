"""What each route's call is called in the audit trail. A route that is missing here is recorded under its address."""

# They change nothing, though they are posted.
_QUESTIONS = """
    flows/*/review flows/*/preview/formula flows/*/preview/input flows/*/preview/output flows/*/preview/rule
    connections/curl connections/offer schedule-times batches/size
    flows/*/rehearsal flows/*/rehearsal/runs/* flows/*/rehearsal/tests/*
"""
# `accounts` records these where they happen, and an answer is recorded as it is stored.
_RECORDED_ELSEWHERE = """
    me/password me/two-factor me/two-factor/setup me/two-factor/off me/two-factor/recovery-codes tokens tokens/*
    workspaces workspaces/*/members/* workspaces/*/invitations workspaces/*/invitations/* approvals/*/answer
"""
UNRECORDED = {*_QUESTIONS.split(), *_RECORDED_ELSEWHERE.split()}

# These also answer 200 when they come too late to change anything. The reply's status tells which it was.
REACHED_STATUS = {"POST runs/*/cancel": "cancelled"}

REPEATED = {
    "PUT flows/*": "edited",
    "POST flows/*/merge": "edited",
    "POST flows/*/test": "tested",
    "POST flows/*/preview/test": "tested",
    "POST flows/*/runs": "ran",
    "POST flows/*/files": "uploaded a file to",
    "POST tables/*/rows": "changed rows of",
}

WORDING = REPEATED | {
    "PATCH me": "changed their name",
    "PATCH workspaces/*": "renamed the workspace",
    "PUT workspaces/*/retention": "changed how long runs are kept in",
    "POST flows": "made the flow",
    "POST gallery/*": "made from a template",
    "DELETE flows/*": "deleted the flow",
    "POST flows/*/publish": "published",
    "POST flows/*/versions/*/restore": "restored an earlier version of",
    "POST flows/*/tests": "kept a run as a test of",
    "POST flows/*/tests/accept": "changed what is expected by the tests of",
    "DELETE flows/*/tests/*": "removed a test of",
    "POST flows/*/pause": "paused",
    "POST flows/*/resume": "resumed",
    "POST flows/*/archive": "archived",
    "POST flows/*/unarchive": "brought back from the archive",
    "POST flows/*/move": "moved",
    "POST flows/*/extract": "made a sub flow from",
    "POST flows/*/new-address": "renewed the address of",
    "POST flows/*/listener": "listened for a call to",
    "DELETE flows/*/listener": "stopped listening for a call to",
    "PUT flows/*/retention": "changed how long runs are kept for",
    "DELETE flows/*/retention": "changed how long runs are kept for",
    "POST runs/*/cancel": "cancelled a run of",
    "POST runs/*/retry": "retried a run of",
    "POST runs/*/erasure": "erased the data of a run of",
    "POST runs/*/comments": "commented on a run of",
    "DELETE runs/*/comments/*": "deleted a comment on a run of",
    "PUT runs/*/handled": "marked as handled a run of",
    "DELETE runs/*/handled": "marked as not handled a run of",
    "POST runs/*/carry-on": "carried on a run of",
    "POST batches": "acted on runs in bulk",
    "POST batches/*/accept": "accepted that calls may happen twice",
    "POST batches/*/stop": "stopped acting on runs in bulk",
    "DELETE batches/*": "closed a batch",
    "POST alerts/*/close": "closed an alert",
    "PUT flows/*/alert-rule": "changed the alerts of",
    "PUT workspaces/*/alert-rule": "changed the alerts of",
    "POST workspaces/*/alert-rule/test": "sent a test alert from",
    "POST notices/*/dismiss": "dismissed a notice",
    "POST memory": "added to memory",
    "PATCH memory/*": "changed in memory",
    "DELETE memory/*": "deleted from memory",
    "POST connections": "added the connection",
    "PUT connections/*": "changed the connection",
    "DELETE connections/*": "deleted the connection",
    "POST connections/*/test": "tested the connection",
    "POST connections/*/sign-in": "began to sign in to the connection",
    "POST tables": "made the table",
    "PUT tables/*": "renamed the table",
    "DELETE tables/*": "deleted the table",
    "POST tables/*/columns": "added a column to",
    "PUT tables/*/columns/*": "changed a column of",
    "DELETE tables/*/columns/*": "removed a column from",
}
