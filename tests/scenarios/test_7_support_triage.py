import secrets
from contextlib import closing
from email.message import EmailMessage
from email.utils import make_msgid

import pytest

from tests.support.approvals import answer, request_for
from tests.support.client import ending
from tests.support.connections import connect, everything_about
from tests.support.forms import runs_of
from tests.support.gallery import config_of, from_template
from tests.support.models import KEY, Model
from tests.support.smtp import text_of
from tests.support.waiting import until


@pytest.fixture
def desk(circus, dovecot, smtp):
    """Publishes the template, and gives what sends it a mail and returns the run."""
    user = secrets.token_hex(4)
    inbox = connect(
        circus, "imap", host="127.0.0.1", port=dovecot.port, security="none", user=user, password=dovecot.password
    )

    def open_desk(model, **beside):
        def quicken(file):
            config_of(file, "start")["mailbox"]["everySeconds"] = 1
            for node in file["nodes"]:
                node.update(beside if node["type"] == "AGENT" else {})

        answers = {"inbox": inbox, "provider": model.connection(circus), "model": model.provider.model}
        answers |= {"people": [circus.email], "mail": smtp.connection(circus)}
        flow = from_template(circus, "support-triage", answers, quicken)

        def write(subject):
            mail = EmailMessage()
            mail["From"], mail["Subject"], mail["Message-ID"] = "ada@example.com", subject, make_msgid(domain="test")
            mail.set_content("Where is my tea?")
            dovecot.deliver(mail, user)
            return until(lambda: [run for run in runs_of(circus, flow) if run["input"]["subject"] == subject])[0]

        return write

    return open_desk


def test_nothing_goes_out_unapproved_and_the_key_is_nowhere_in_history(circus, desk, smtp):
    replies = ['{"label": "Complaint"}', f"Sorry! {KEY}", '{"label": "Question"}', "It is free.", '{"label": "Spam"}']
    with closing(Model(*replies, kind="anthropic")) as model:
        write = desk(model)
        complaint = write("Late")
        request = request_for(circus, complaint)
        assert request["question"] == "Complaint: send this reply to ada@example.com?"
        assert "Where is my tea?" in str(model.asked[1])
        question = write("Price")
        assert answer(circus, request_for(circus, question), "rejected", comment="It is not.")[0] == 200
        assert (circus.finish(question)["status"], circus.finish(write("Buy now"))["nodeId"]) == (
            "cancelled",
            "ignored",
        )
        assert smtp.mails == []

    assert answer(circus, request, fields={"reply": "Sorry! It leaves today."})[0] == 200
    run = circus.finish(complaint)
    assert [(mail["To"], mail["Subject"], text_of(mail).strip()) for mail in smtp.mails] == [
        ("ada@example.com", "Re: Late", "Sorry! It leaves today.")
    ]
    assert (run["status"], run["cost"]) == ("success", 0.003)
    assert KEY not in everything_about(circus, run) + str(request)


def test_an_unusable_answer_or_a_timeout_ends_the_run_with_its_reason(circus, desk, smtp):
    with closing(Model("I would rather not say.")) as model:
        write = desk(model, timeoutSeconds=2, retry=None)
        unusable = circus.finish(write("Odd"))
        model.hold()
        silent = circus.finish(write("Slow"))
    assert ending(unusable) == ending(silent) == ("failed_transient", "NODE_FAILED", "node", "sort")
    assert "“I would rather not say.” is not one of the labels Question, Complaint, Spam" in unusable["message"]
    assert silent["message"] == "“Label it” failed: there was no answer for 2 s."
    assert smtp.mails == []
