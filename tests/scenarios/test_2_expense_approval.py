from concurrent.futures import ThreadPoolExecutor

from tests.support.approvals import answer_by_link, link_in
from tests.support.forms import form_url, runs_of, session_of, visit
from tests.support.gallery import config_of, from_template
from tests.support.smtp import text_of
from tests.support.waiting import until

MANAGER, SENIOR, REQUESTER = "manager@example.com", "senior@example.com", "ada@example.com"


def claim(circus, smtp, amount, change=lambda file: None):
    """Sent with a double click. Returns the page that follows, and the run."""
    answers = {"limit": 500, "managers": [MANAGER], "seniors": [SENIOR], "mail": smtp.connection(circus)}
    flow = from_template(circus, "expense-approval", answers, change)
    page = visit(form_url(circus, flow), session_of(circus))
    typed = {"purpose": "Train", "amount": amount, "receipt": ("ticket.pdf", b"%PDF"), "email": REQUESTER}
    with ThreadPoolExecutor(2) as pool:
        receipt, _ = pool.map(page.send, [typed] * 2)
    (run,) = runs_of(circus, flow)
    return receipt, run


def mails_to(smtp, address):
    return [mail for mail in smtp.mails if mail.recipients == [address]]


def test_up_to_the_limit_nobody_is_asked(circus, smtp):
    receipt, run = claim(circus, smtp, "500,00")
    assert circus.finish(run)["status"] == "success"
    assert "The claim of 500.00 is approved." in receipt.again().text
    assert [(mail["To"], mail["Subject"]) for mail in smtp.mails] == [(REQUESTER, "Approved: Train")]


def test_a_large_claim_survives_a_restart_is_decided_once_and_the_requester_hears(installation, smtp):
    circus = installation("memory")
    receipt, run = claim(circus, smtp, "1.250,50")
    (asked,) = until(lambda: mails_to(smtp, MANAGER))
    assert visit(f"{link_in(text_of(asked))}files/1/").markup == "%PDF"
    until(lambda: circus.read(run)["status"] == "waiting")
    circus.kill()
    circus.start()
    assert "Received" in receipt.again().text

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(answer_by_link, [link_in(text_of(asked))] * 2))
    assert circus.finish(run)["status"] == "success"
    (decided,) = [entry["message"] for entry in circus.log(run) if entry["message"].startswith("Approved by")]
    assert f"{MANAGER} on 20" in decided
    assert [mail["Subject"] for mail in mails_to(smtp, REQUESTER)] == ["Approved: Train"]
    assert "The claim of 1250.50 is approved." in receipt.again().text


def test_a_silent_manager_is_reminded_and_then_passed_over(circus, smtp):
    receipt, run = claim(circus, smtp, "640", lambda file: config_of(file, "manager").update(unit="seconds"))
    (escalated,) = until(lambda: mails_to(smtp, SENIOR))
    assert any(mail["Subject"].startswith("Reminder: ") for mail in mails_to(smtp, MANAGER))
    answer_by_link(link_in(text_of(escalated)), "rejected", comment="No receipt for the way back")
    assert circus.finish(run)["status"] == "cancelled"
    (heard,) = mails_to(smtp, REQUESTER)
    for told in (text_of(heard), receipt.again().text):
        assert "No receipt for the way back" in told


def test_a_negative_amount_is_turned_down_and_a_failed_mail_tells_the_sender_nothing_of_the_flow(circus, smtp):
    receipt, run = claim(circus, smtp, "-900")
    assert (circus.finish(run)["status"], smtp.mails) == ("failure", [])
    assert "must be more than 0" in receipt.again().text
    smtp.refuse[REQUESTER] = "550 No such mailbox"
    _, run = claim(circus, smtp, "20")
    assert circus.finish(run)["message"].endswith("could not be sent. Please speak to your manager.")
    assert any("No such mailbox" in entry["message"] for entry in circus.log(run))
