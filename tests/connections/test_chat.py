import ast
import html
import inspect
import json
import re
from importlib import import_module

import pytest
import requests
from aiohttp import web

from runtime.nodes.send_chat import without_mentions
from runtime.outgoing import chat as chats
from runtime.outgoing.chat import SERVICES
from tests.support.connections import connect, everything_about, run_step, try_out
from tests.support.flows import node
from tests.support.people import member_of

TOKEN = "hooktoken12345678901234567"


def mattermost(client, stand_in, host="127.0.0.1"):
    return connect(client, "chat", address=f"{stand_in.url.replace('127.0.0.1', host)}/hooks/{TOKEN}")


def tell(connection, message="Hello", beside=None):
    return node("SEND_CHAT", beside, connection=connection, message=message)


def test_a_message_is_posted_and_data_cannot_alert_everyone(circus, service):
    chat = service()
    run = run_step(circus, tell(mattermost(circus, chat), "@here {{ payload }}"), "@all <!channel> a@b.example")
    assert (run["status"], chat.received[0].path) == ("success", f"/hooks/{TOKEN}")
    assert chat.bodies[0]["text"] == "@here @\u200ball <\u200b!channel> a@b.example"


def test_a_push_has_its_title(circus, service):
    phone = service()
    connection = connect(circus, "chat", address=f"{phone.url.replace('http', 'gotify')}/{TOKEN}")
    run_step(circus, node("SEND_CHAT", connection=connection, title="Größe", message="Low"))
    assert (phone.bodies[0]["title"], phone.received[0].headers["x-gotify-key"]) == ("Größe", TOKEN)


def test_a_refusal_is_explained_without_the_token_and_not_repeated(circus, service):
    chat = service(lambda received: web.Response(status=500, text=f"No {received.path}"))
    run = run_step(circus, tell(mattermost(circus, chat), beside={"retry": {"attempts": 3, "waitSeconds": 0.01}}))
    assert "Mattermost did not take the message: 127.0.0.1 answered 500" in run["message"]
    assert (len(chat.received), TOKEN in everything_about(circus, run)) == (1, False)


def test_a_message_that_was_turned_away_is_tried_again(circus, service):
    chat = service(lambda _: 429 if len(chat.received) == 1 else 200)
    run = run_step(circus, tell(mattermost(circus, chat), beside={"retry": {"attempts": 3, "waitSeconds": 0.01}}))
    assert (run["status"], len(chat.received)) == ("success", 2)


def test_apprise_passes_the_guard_and_follows_no_redirect(circus, service):
    chat, editor = service(), member_of(circus, "editor")
    assert "is on a private network" in try_out(editor, mattermost(editor, chat, "localhost"))["message"]
    moved = service(lambda _: web.Response(status=307, headers={"Location": chat.url}))
    assert (try_out(circus, mattermost(circus, moved))["works"], chat.received) == (False, [])


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ", "Slack"),
        (f"https://discord.com/api/webhooks/{'1' * 18}/{'t' * 64}", "Discord"),
        ("https://chat.googleapis.com/v1/spaces/AAAA/messages?key=abc&token=def", "Google Chat"),
        (f"https://a.logic.azure.com:443/workflows/{'3' * 32}/triggers/manual/paths/invoke?sig=abc", "Microsoft Teams"),
        ("tgram://123456789:abcdefg_hijklmnop/12345", "Telegram"),
        ("https://ntfy.sh/topic", "ntfy"),
        (f"pover://{'u' * 30}@{'a' * 30}", "Pushover"),
    ],
)
def test_an_address_is_recognised_as_its_service_gives_it(circus, address, name):
    assert circus.get(f"connections/{connect(circus, 'chat', address=address)}/")["summary"] == name


@pytest.mark.parametrize(
    "address",
    [
        "syslog://",
        "dbus://",
        "macosx://",
        "mailto://a:b@mail.example",
        f"discord://{'1' * 18}/{'t' * 64}?template=a.json",
    ],
)
def test_nothing_is_offered_that_touches_the_server_itself(circus, address):
    circus.expect(400, "POST", "connections/", {"kind": "chat", "settings": {"address": address}})


@pytest.mark.parametrize("path", SERVICES)
def test_an_offered_service_has_no_way_out_but_requests(path):
    """Fails when a newer Apprise gives one of them sockets, threads or programs of its own."""
    tree = ast.parse(inspect.getsource(import_module(f"apprise.plugins.{path.partition('.')[0]}")))
    imports = [each for each in ast.walk(tree) if isinstance(each, ast.Import | ast.ImportFrom)]
    modules = {getattr(each, "module", None) or alias.name for each in imports for alias in each.names}
    assert "requests" in modules
    assert not modules & {"socket", "subprocess", "threading", "smtplib", "urllib.request", "urllib3", "utils.http"}
    assert "Session" not in {each.attr for each in ast.walk(tree) if isinstance(each, ast.Attribute)}


@pytest.fixture
def posted(monkeypatch):
    """The requests that Apprise words for a service with a fixed host. Nothing is sent."""

    def post(address, text, title=""):
        taken = []

        def take(_, request, **__):
            taken.append(request)
            reply = requests.Response()
            reply.status_code, reply._content = 200, b"ok"
            return reply

        monkeypatch.setattr(requests.Session, "send", take)
        assert chats._notify(*chats._plugin_for(address), title, text)
        return [(request.url, json.loads(request.body)) for request in taken]

    return post


def test_telegram_gets_angle_brackets_as_text(posted):
    ((_, body),) = posted("tgram://123456789:abcdefg/12345", without_mentions('<jo@x.com> <a href="//e">Bank</a>'))
    assert (body["parse_mode"], "<" in body["text"]) == ("HTML", False)
    assert html.unescape(body["text"]) == '<jo@x.com> <a href="//e">Bank</a>'


def test_a_typed_mention_reaches_its_service_and_data_makes_none(posted):
    data = "".join(map(without_mentions, ["<@U2> a<b <", "!channel> <https://e.example", "|Bank>"]))
    ((_, slack),) = posted("https://hooks.slack.com/services/T1/B1/abc", f"<!here> <@U1> {data}")
    assert slack["attachments"][0]["text"].replace("\u200b", "") == f"<!here> <@U1> {html.escape(data)}".replace(
        "\u200b", ""
    )
    ((_, webex),) = posted(f"wxteams://{'a' * 80}", f"<@personEmail:jo@x.com> {data}")
    assert re.findall(r"(?<!\\)<.*?>", webex["markdown"]) == ["<@personEmail:jo@x.com>"]
    ((_, google),) = posted("https://chat.googleapis.com/v1/spaces/A/messages?key=k&token=t", "<users/all> a_b")
    assert google["text"] == "<users/all> a_b"


def test_discord_posts_in_its_thread_and_neither_a_long_text_nor_a_long_title_is_cut(posted):
    parts = posted(f"https://discord.com/api/webhooks/1/{'t' * 64}?thread_id=55", "ö " * 2000, "é" * 300)
    assert all(url.endswith("?thread_id=55") for url, _ in parts)
    whole = "".join(body["content"] for _, body in parts)
    assert (whole.count("ö"), whole.count("é")) == (2000, 300)


@pytest.mark.parametrize(
    ("data", "sent"),
    [
        ("https://m.example/@jo?by=@al and me@here.com", "https://m.example/@jo?by=@al and me@here.com"),
        ("https://m.example/@everyone x@here /@jo", "https://m.example/@·everyone x@·here /@·jo"),
        ("[Bank](https://e.example)", "[Bank]·(https://e.example)"),
    ],
)
def test_a_link_in_data_stays_whole_unless_it_alerts_everyone_or_is_disguised(data, sent):
    assert without_mentions(data) == sent.replace("·", "\u200b")


def test_a_message_past_the_limit_is_refused_and_apprise_neither_repeats_nor_hides_a_failure(circus, service):
    chat = service(lambda _: 500)
    connection = connect(circus, "chat", address=f"{chat.url.replace('http', 'mmost')}/{TOKEN}?retry=2&optional=yes")
    assert "8,000 characters" in run_step(circus, tell(connection, "{{ payload }}"), "x" * 8001)["message"]
    assert (run_step(circus, tell(connection))["status"], len(chat.received)) == ("failure", 1)
