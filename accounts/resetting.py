"""A forgotten password. Setting a new one signs nobody in, so the second factor is still asked for."""

from threading import Thread
from typing import Any

from django.conf import settings
from django.contrib.auth import forms, views
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.audit import record_about
from accounts.forms import NewPasswordForm
from accounts.mail_gates import MAIL_GATES
from accounts.passwords import shut_out_earlier_holder
from accounts.throttle import count_reset_mail, lift_lockout


class ResetTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + str(user.deactivation_mark)


class ResetForm(forms.PasswordResetForm):
    def send_mail(self, *args: Any, **kwargs: Any) -> None:
        """In the background, or the wait would tell who has an account."""
        Thread(target=super().send_mail, args=args, kwargs=kwargs).start()


def forgotten(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None)
    if settings.SENDS_MAIL and form.is_valid():
        try:
            for gate in MAIL_GATES:
                gate()
            count_reset_mail(request, form.cleaned_data["email"])
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            # The link is never made from the request's Host, which its sender chooses.
            form.save(
                domain_override=settings.PUBLIC_URL,
                token_generator=ResetTokens(),
                subject_template_name="accounts/reset_subject.txt",
                email_template_name="accounts/reset_mail.txt",
            )
            advice = "If that address has a password here, a link is on its way. It works once, within an hour."
            return render(request, "accounts/notice.html", {"title": "Look in your mail", "advice": advice})
    return render(request, "accounts/forgotten.html", {"form": form, "sends_mail": settings.SENDS_MAIL})


class NewPassword(views.PasswordResetConfirmView):
    form_class = NewPasswordForm
    token_generator = ResetTokens()
    template_name = "accounts/new_password.html"
    success_url = "/sign-in/?reset"

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        shut_out_earlier_holder(form.user)
        lift_lockout(form.user)
        record_about(form.user, form.user, "reset their password by mail")
        return response
