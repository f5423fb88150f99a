"""Checks that are made before an account's mail is sent. Each raises a ValidationError to hold the mail back."""

from collections.abc import Callable

MAIL_GATES: list[Callable[[], None]] = []
