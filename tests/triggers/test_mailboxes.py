import secrets
import socket
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from select import select

from tests.support.connections import connect
from tests.support.flows import flow, start
from tests.support.forms import runs_of
from tests.support.waiting import until


def letter(subject, days_ago=0):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Message-ID"] = "Ada <ada@example.com>", subject, make_msgid(domain="test")
    mail["Date"] = format_datetime(datetime.now(UTC) - timedelta(days_ago))
    mail.set_content("Hello")
    return mail


class Account:
    """An empty mail account, and a flow that watches it."""

    def __init__(self, circus, dovecot, **settings):
        self.circus, self.dovecot, self.user = circus, dovecot, secrets.token_hex(4)
        server = {"host": "127.0.0.1", "port": dovecot.port, "security": "none"}
        self.settings = server | {"user": self.user, "password": dovecot.password}
        self.connection = connect(circus, "imap", **self.settings | settings)

    def watch(self, replacing=None, **mailbox):
        mailbox = {"connection": self.connection, "everySeconds": 1, **mailbox}
        self.flow = self.circus.publish(flow("start > end", start=start(mailbox=mailbox)), replacing)

    def deliver(self, mail, **options):
        self.dovecot.deliver(mail, self.user, **options)

    def subjects_up_to(self, last):
        """Mail is read in order, so once the last has run, so has whatever else was going to."""

        def subjects():
            found = [run["input"]["subject"] for run in runs_of(self.circus, self.flow)]
            return last in found and found

        return until(subjects)

    def notices(self):
        return [notice["message"] for notice in self.circus.every(f"notices/?flow={self.flow['id']}")]

    def unread(self, folder="INBOX"):
        with self.dovecot.client(self.user) as client:
            client.select(folder, readonly=True)
            return len(client.search(None, "UNSEEN")[1][0].split())


def test_new_mail_starts_a_run_with_its_attachments_and_earlier_mail_is_left_alone(circus, dovecot):
    account, invoice = Account(circus, dovecot), letter("Invoice")
    account.deliver(letter("Last year's", 365), days_ago=365)
    account.deliver(letter("This morning's"), days_ago=0.1)
    account.watch()
    invoice.add_attachment(b"total,12", "text", "csv", filename="invoice.csv")
    account.deliver(invoice)
    assert account.subjects_up_to("Invoice") == ["Invoice"]
    (run,) = runs_of(circus, account.flow)
    assert (run["trigger"], run["input"]["from"], run["input"]["text"]) == ("mailbox", "ada@example.com", "Hello")
    assert circus.get(f"files/{run['input']['attachments'][0]['$file']}/") == "total,12"
    assert account.unread() == 3


def test_a_renumbered_folder_repeats_nothing_and_loses_nothing(circus, dovecot):
    account, folder = Account(circus, dovecot), "Entw&APw-rfe"
    archived, recent, first = letter("Archived", 400), letter("Recent"), letter("First")
    account.deliver(archived, folder=folder, days_ago=400)
    account.deliver(recent, folder=folder, days_ago=0.1)
    account.watch(folder="Entwürfe", markRead=True)
    account.deliver(first, folder=folder)
    account.subjects_up_to("First")
    until(lambda: account.unread(folder) == 2)
    until(lambda: circus.get(f"flows/{account.flow['id']}/ways/")["mailbox"]["lookedAt"])
    # As a move to another server does: a new UIDVALIDITY, other UIDs, and everything has only just arrived.
    for mail in (letter("Meanwhile"), first, recent, archived):
        account.deliver(mail, folder="Moved")
    with dovecot.client(account.user) as client:
        assert client.rename(folder, "Before")[0] == client.rename("Moved", folder)[0] == "OK"
    account.subjects_up_to("Meanwhile")
    account.deliver(letter("Last"), folder=folder)
    assert account.subjects_up_to("Last") == ["First", "Meanwhile", "Last"]


def test_trouble_shows_until_it_is_mended_and_mail_from_meanwhile_still_runs(circus, dovecot):
    account = Account(circus, dovecot, password="not the password")
    account.watch()
    (notice,) = until(account.notices)
    assert "did not accept the name and password ([AUTHENTICATIONFAILED] Authentication failed.)" in notice
    account.deliver(letter("While locked out"))
    mended = {"name": "Orders", "kind": "imap", "settings": account.settings}
    circus.expect(200, "PUT", f"connections/{account.connection}/", mended)
    account.watch(replacing=account.flow)
    assert account.subjects_up_to("While locked out") == ["While locked out"]
    until(lambda: not account.notices())
    account.watch(replacing=account.flow, folder="Nowhere")
    assert "no folder “Nowhere”" in until(account.notices)[0]
    circus.publish(flow("start > end"), replacing=account.flow)
    assert account.notices() == []


def test_a_mail_that_cannot_run_is_named_and_holds_up_no_other(circus, dovecot):
    account, crowded = Account(circus, dovecot), letter("Holiday photos")
    account.watch()
    for _ in range(201):
        crowded.add_attachment(b"1", "image", "png")
    account.deliver(crowded)
    account.deliver(letter("Next"))
    assert account.subjects_up_to("Next") == ["Next"]
    assert "“Holiday photos” from ada@example.com has more than 200 attachments" in account.notices()[0]


def test_each_mail_runs_once_with_several_workers_and_a_power_cut(with_three_workers, dovecot):
    circus = with_three_workers("postgres", {"SSL_CERT_FILE": dovecot.ca_file})
    account = Account(circus, dovecot, security="tls", port=dovecot.tls_port)
    account.watch()
    subjects = [f"Order {number}" for number in range(30)]
    for subject in subjects[:25]:
        account.deliver(letter(subject))
        if subject.endswith("0"):
            account.watch(replacing=account.flow)  # Lets a second worker look while the first still is.
    until(lambda: circus.get("runs/")["results"])
    circus.kill()
    for subject in subjects[25:]:
        account.deliver(letter(subject))
    circus.start()
    account.watch(replacing=account.flow)
    assert account.subjects_up_to(subjects[-1]) == subjects


def test_mail_that_arrives_in_a_pause_waits_until_the_flow_is_resumed(circus, dovecot):
    paused, going = Account(circus, dovecot), Account(circus, dovecot)
    paused.watch()
    circus.expect(200, "POST", f"flows/{paused.flow['id']}/pause/")
    paused.deliver(letter("In the pause"))
    going.watch()
    going.deliver(letter("Meanwhile"))
    going.subjects_up_to("Meanwhile")
    assert runs_of(circus, paused.flow) == []
    circus.expect(200, "POST", f"flows/{paused.flow['id']}/resume/")
    assert paused.subjects_up_to("In the pause") == ["In the pause"]


def test_publishing_an_archived_flow_does_not_give_it_a_place_in_its_mailbox(circus, dovecot):
    account = Account(circus, dovecot)
    account.watch()
    circus.expect(200, "POST", f"flows/{account.flow['id']}/archive/")
    account.watch(replacing=account.flow)
    assert circus.get(f"flows/{account.flow['id']}/ways/")["mailbox"] is None


def test_mailboxes_on_a_silent_server_hold_up_no_other(circus, dovecot):
    with socket.create_server(("127.0.0.1", 0)) as silent, ExitStack() as stack:
        silent.settimeout(60)
        waiting = []
        for _ in range(6):
            (stuck := Account(circus, dovecot, port=silent.getsockname()[1])).watch()
            stack.callback(circus.call, "POST", f"flows/{stuck.flow['id']}/pause/")
            waiting.append(stuck)
        lines = [stack.enter_context(silent.accept()[0]) for _ in waiting]
        (healthy := Account(circus, dovecot)).watch()
        healthy.deliver(letter("Meanwhile"))
        assert healthy.subjects_up_to("Meanwhile") == ["Meanwhile"]
        assert select(lines, [], [], 0)[0] == []  # Circus has hung up on none of them yet.
