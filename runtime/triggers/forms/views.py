"""A form's page, and the page that its sender sees afterwards."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from accounts.models import User
from accounts.rights import Right, require, workspaces_of
from runtime.holding import held
from runtime.models import Flow, Run
from runtime.nodes.start import Start
from runtime.nodes.start.form import FormPage
from runtime.plans import start_of
from runtime.store.crowding import RETRY_AFTER_SECONDS, Crowded
from runtime.store.pausing import Paused
from runtime.store.starting import DiskFull
from runtime.store.threads import UNAVAILABLE
from runtime.triggers.addresses import form_path
from runtime.triggers.forms.limits import WINDOW_SECONDS, TooOften, sender_of
from runtime.triggers.forms.outcomes import outcome_of
from runtime.triggers.forms.questions import Question, answer_all, questions_for
from runtime.triggers.forms.sending import Filled, send
from runtime.triggers.launching import published_start
from runtime.triggers.models import FormLink
from runtime.watching import wait_for_ending

COPY = "circus-copy"
QUICK_RUN_SECONDS = 2

_SIGNED_OUT = "You are no longer signed in. Sign in to Circus in another tab, then send this again."
_STALE = "This page was out of date, so nothing was sent. Check your answers and send it again."
_PAUSED = "This form is paused, so nothing can be sent just now. Try again later."
_NOT_STORED = "It could not be stored just now, so nothing was sent. Try again in a moment."


@dataclass
class _Sheet:
    """One person's copy of a form."""

    request: HttpRequest
    flow: Flow
    start: Start
    page: FormPage
    questions: list[Question]

    @property
    def member(self) -> User | None:
        user = self.request.user
        return user if self.page.access == "members" and isinstance(user, User) else None

    def new_copy(self) -> str:
        return self._signer().sign(f"{self.member.pk if self.member else ''}-{secrets.token_hex(12)}")

    def holder_of(self, copy: str) -> str | None:
        with suppress(signing.BadSignature):
            return self._signer().unsign(copy).partition("-")[0]
        return None

    def _signer(self) -> signing.Signer:
        return signing.Signer(salt=f"form {self.flow.pk} {self.page.access}")

    def show(self, copy: str, status: int = 200, refusal: str = "") -> HttpResponse:
        context = {
            "title": self.page.title or self.flow.name,
            "page": self.page,
            "questions": self.questions,
            "member": self.member,
            "copy": {"name": COPY, "value": copy},
            "refusal": refusal,
            "too_large": _too_large(self.page),
        }
        response = render(self.request, "triggers/form.html", context, status=status)
        if status == 429:
            response["Retry-After"] = WINDOW_SECONDS
        return response


def _too_large(page: FormPage) -> str:
    return f"Files may be {page.max_megabytes} MB in all. Choose a smaller one."


def _nothing_here(request: HttpRequest, title: str, advice: str) -> HttpResponse:
    return render(request, "triggers/gone.html", {"title": title, "advice": advice}, status=404)


# The signed copy names its member, and so does the work of Django's token. That one changes at every sign-in, which
# would lose the answers of someone whose session ended while they typed.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def form_page(request: HttpRequest, key: str) -> HttpResponse:
    link = FormLink.objects.select_related("flow").filter(key=key).first()
    if link is None or (page := (start := published_start(link.flow)).form) is None:
        return _nothing_here(request, "This form is closed", "Or its link has changed. Ask whoever gave it to you.")
    sheet = _Sheet(request, link.flow, start, page, questions_for(start.fields))
    copy = request.POST.get(COPY, "")
    if request.method == "POST":
        answer_all(sheet.questions, request.POST, request.FILES)
    if page.access == "members":
        if sheet.member is None:
            return sheet.show(copy, 401, _SIGNED_OUT) if sheet.holder_of(copy) else redirect_to_login(request.path)
        if not workspaces_of(sheet.member, Right.VIEW).filter(pk=link.flow.workspace_id).exists():
            return _nothing_here(request, "This form is not open to you", "Ask whoever gave you its link.")
    if request.method != "POST":
        return sheet.show(sheet.new_copy(), 503, _PAUSED) if link.flow.is_paused else sheet.show(sheet.new_copy())
    if sheet.holder_of(copy) != str(sheet.member.pk if sheet.member else ""):
        return sheet.show(sheet.new_copy(), 403, _STALE)
    return _take(sheet, copy)


def _take(sheet: _Sheet, copy: str) -> HttpResponse:
    uploads = {question.upload.size or 0: question for question in sheet.questions if question.upload}
    if sum(each.upload.size or 0 for each in sheet.questions if each.upload) > sheet.page.max_megabytes << 20:
        uploads[max(uploads)].error = _too_large(sheet.page)
    if any(question.error for question in sheet.questions):
        return sheet.show(copy, 400, "Nothing was sent yet. Please check what is marked below.")
    filled = Filled(sheet.questions, copy, sender_of(sheet.request, sheet.page), sheet.member)
    try:
        run_id = send(sheet.flow, sheet.start, filled)
    except TooOften as error:
        return sheet.show(copy, 429, str(error))
    except Paused:
        return sheet.show(copy, 503, _PAUSED)
    except (Crowded, DiskFull, *UNAVAILABLE):
        later = sheet.show(copy, 503, _NOT_STORED)
        later["Retry-After"] = RETRY_AFTER_SECONDS
        return later

    async def until_a_quick_run_ends() -> None:
        with suppress(*UNAVAILABLE):
            await wait_for_ending(run_id, QUICK_RUN_SECONDS)

    return held(redirect("form-receipt", _receipts().sign(run_id.hex)), until_a_quick_run_ends)


def _receipts() -> signing.Signer:
    return signing.Signer(salt="form receipt", sep=".")


@never_cache
@require_safe
def receipt_page(request: HttpRequest, receipt: str) -> HttpResponse:
    try:
        run = Run.objects.select_related("flow").defer("packed_output").get(pk=UUID(_receipts().unsign(receipt)))
    except (signing.BadSignature, Run.DoesNotExist):
        return _nothing_here(request, "There is no result here", "The link is not whole, or the result was deleted.")
    page = start_of(run.flow_id, run.version_id).form or FormPage()
    if is_for_members := page.access == "members":
        if not request.user.is_authenticated:
            return redirect_to_login(request.path)
        require(request.user, run.workspace_id, Right.VIEW)
    context = {
        "title": page.title or run.flow.name,
        "outcome": outcome_of(run.pk, is_public=not is_for_members),
        "run_id": is_for_members and run.pk,
        # Someone who was given an earlier link must not learn the new one from an old receipt.
        "form_path": form_path(run.flow, unchanged_since=run.created_at),
    }
    return render(request, "triggers/receipt.html", context)
