"""The pages that come before the app: the first account, signing in and signing out."""

from typing import Any

from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView, redirect_to_login
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts import entering, links
from accounts.forms import CodeForm, NewAccountForm, SignInForm
from accounts.models import User


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            **kwargs, nobody_exists=not User.objects.exists(), sign_on=settings.SIGN_ON_NAME
        )

    def form_valid(self, form: Any) -> HttpResponse:
        return entering.enter(self.request, form.get_user(), entering.PASSWORD, self.get_success_url())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
        return response


class SignOut(LogoutView):
    """GET only asks, so that no link can sign anybody out."""

    http_method_names = ["get", "post"]
    template_name = "accounts/sign_out.html"
    next_page = "sign-in"


@never_cache
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    if links.opens_first_account(secret):
        form = NewAccountForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/first_account.html", {"form": form})
        user = form.unsaved_user()
        if links.make_first_account(secret, user):
            return entering.enter(request, user, entering.PASSWORD)
    return _spent_link(request)


@never_cache
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only the page's button spends the link, since chat previews and mail scanners open links."""
    if (user := links.holder_of(secret)) is None:
        return _spent_link(request)
    if request.method != "POST":
        return render(request, "accounts/sign_in_link.html", {"person": user})
    return entering.enter(request, user, entering.LINK) if links.spend(secret) else _spent_link(request)


@never_cache
def ask_for_code(request: HttpRequest) -> HttpResponse:
    if (user := entering.waiting_for_code(request)) is None:
        return redirect("sign-in")
    form = CodeForm(request.POST or None)
    if form.is_valid():
        try:
            return entering.enter_with_code(request, user, form.cleaned_data["code"])
        except ValidationError as refusal:
            form.add_error(None, refusal)
    status = 429 if form.has_error("__all__", "throttled") else 200
    return render(request, "accounts/code.html", {"form": form}, status=status)


def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """Admin has no password form of its own, so there is one door to guard."""
    if not request.user.is_authenticated:
        return redirect_to_login(request.GET.get("next", "/admin/"))
    if not request.user.is_staff:
        raise PermissionDenied("Administration is for admins. Ask one to make the change for you.")
    return redirect("admin:index")


def _spent_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent_link.html", {"nobody_exists": not User.objects.exists()}, status=410)
