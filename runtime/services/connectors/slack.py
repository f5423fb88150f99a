import html
import re
from datetime import UTC, datetime
from functools import partial

from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import as_date
from runtime.engine.values import Value, shorten
from runtime.outgoing.credentials.services import Slack
from runtime.outgoing.http import parse_address
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import a_file, by_cursor, fields, most
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import Ask

_ID = re.compile(r"[CGD][A-Z0-9]{8,}")
_FAR_AHEAD = 9_999_999_999
_CHANNELS = Ask(
    "GET",
    "/conversations.list",
    query={"types": "public_channel,private_channel", "exclude_archived": True, "limit": 200},
)
_paging = partial(by_cursor, next_field="response_metadata.next_cursor", parameter="cursor")
_escaped = partial(html.escape, quote=False)
"""Or data could mention a whole channel, or disguise a link."""

_CHANNEL = Input("channel", "Channel", "Its name or ID.", required=True, placeholder="#general")
_THREAD = Input(
    "thread", "In reply to", "The ID of a message, to write in its thread.", "text", False, "body", ("thread_ts",)
)


def _channel_id(caller: Caller, channel: str) -> Calls:
    """Only a message can be addressed by a channel's name."""
    if _ID.fullmatch(channel := channel.strip()):
        return channel
    name = channel.removeprefix("#").lower()
    reply = yield from caller.pages(_CHANNELS, _paging("channels"), lambda seen: any(c["name"] == name for c in seen))
    if found := next((each["id"] for each in reply["body"] if each["name"] == name), None):
        return found
    message = f"Slack shows no channel “{shorten(name, 80)}”; check the name, and invite the app to a private one"
    raise StepError(message, permanent=True)


def _message(message: Value) -> Value:
    return {
        "id": message["ts"],
        "time": datetime.fromtimestamp(int(message["ts"].partition(".")[0]), UTC).isoformat(),
        "user": message.get("user"),
        "text": message.get("text", "").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "replies": message.get("reply_count", 0),
    }


def _read_messages(caller: Caller, values: Values) -> Calls:
    query = {"channel": (yield from _channel_id(caller, values["channel"])), "limit": min(values.get("most", 200), 200)}
    if "since" in values:
        query["oldest"] = int(as_date(values["since"], caller.scope.zone).timestamp())
        query["latest"] = _FAR_AHEAD  # With no end, Slack pages from the oldest message on.
    ask = Ask("GET", "/conversations.history", query=query)
    return [_message(each) for each in (yield from caller.rows(ask, _paging("messages"), values.get("most")))]


def _send_file(caller: Caller, values: Values) -> Calls:
    file, channel = values["file"], (yield from _channel_id(caller, values["channel"]))
    about = {"filename": file.get("name"), "length": file.get("size")}
    place = yield from caller.ask(Ask("POST", "/files.getUploadURLExternal", body=about, send="form", does="read"))
    # Nobody sees the file before the last call. Its upload address is on another host, and takes no token.
    upload = Ask("POST", "", body=file, send="file", does="read", is_signed=False)
    yield from caller.make(caller.call_for(upload, parse_address(place["upload_url"])))
    body = {"files": [{"id": place["file_id"], "title": file.get("name")}], "channel_id": channel}
    body |= {theirs: values[ours] for ours, theirs in _WITH_FILE.items() if ours in values}
    done = yield from caller.ask(Ask("POST", "/files.completeUploadExternal", body=body))
    return {"id": done["files"][0]["id"], "channel": channel}


_WITH_FILE = {"text": "initial_comment", "thread": "thread_ts"}

CONNECTOR = Connector(
    Slack,
    (
        Operation(
            key="send_message",
            title="Send a Slack message",
            summary="Write to a channel or a person",
            help="Sends a message as your app. What you type may use Slack's marks, such as *bold* and <!here>. What "
            "comes from data cannot mention anyone. To write to a person, use their ID as the channel.",
            synonyms=("post", "notify", "tell", "alert", "reply", "dm", "channel", "write"),
            card="Send “{text}” to {channel}",
            method="POST",
            path="/chat.postMessage",
            inputs=(
                Input(
                    "channel", "Channel", "Its name or ID.", "text", True, "body", ("channel",), placeholder="#general"
                ),
                Input("text", "Message", "", "text", True, "body", ("text",), is_long=True, escape=_escaped),
                _THREAD,
            ),
            shape=fields(id="ts", channel="channel"),
            sample={"id": "", "channel": ""},
        ),
        Operation(
            key="send_file",
            title="Send a file to Slack",
            summary="Share a file in a channel",
            help="Uploads a file and shares it in a channel that the app is in.",
            synonyms=("upload", "attach", "share", "report", "post"),
            card="Send {file} to {channel}",
            inputs=(
                _CHANNEL,
                Input("file", "File", type="file", required=True, read=a_file),
                Input("text", "Message", escape=_escaped),
                _THREAD,
            ),
            course=_send_file,
            sample={"id": "", "channel": ""},
        ),
        Operation(
            key="read_messages",
            title="Read Slack messages",
            summary="List a channel's messages, newest first",
            help="Sends a list of the messages of a channel that the app is in, without the replies in threads.",
            synonyms=("history", "get", "fetch", "list", "channel"),
            card="Read the messages in {channel}",
            inputs=(_CHANNEL, Input("since", "Since", "A date, or a date and time."), most("messages", 100)),
            course=_read_messages,
            sample=[{"id": "", "time": "", "user": "", "text": "", "replies": 0}],
        ),
        Operation(
            key="find_person",
            title="Find a person in Slack",
            summary="Look someone up by their mail address",
            help="Sends the person's ID, which can be the channel of a message. It fails if nobody has the address.",
            synonyms=("user", "member", "look up", "email", "search"),
            card="Find {email}",
            path="/users.lookupByEmail",
            inputs=(Input("email", "Mail address", "", "text", True, "query", ("email",)),),
            shape=fields(id="user.id", name="user.profile.real_name", email="user.profile.email", timeZone="user.tz"),
            sample={"id": "", "name": "", "email": "", "timeZone": ""},
        ),
        Operation(
            key="list_channels",
            title="List Slack channels",
            summary="List the channels that the app can see",
            help="Sends a list of the public channels, and of the private ones that the app is in.",
            synonyms=("find", "get", "conversations"),
            path=_CHANNELS.path,
            query=_CHANNELS.query,
            paging=_paging("channels"),
            shape=fields(id="id", name="name", isPrivate="is_private", isMember="is_member"),
            sample=[{"id": "", "name": "", "isPrivate": False, "isMember": False}],
        ),
    ),
    synonyms=("chat", "team"),
)
