"""The settings of a whole flow, and those that any node has beside its own."""

import zoneinfo
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field

from runtime.engine.forms import Form, Settings

MAX_BACK_OFF_SECONDS = 3600


def known_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name or "UTC")
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("There is no such time zone. Write one like Europe/Berlin.") from None
    return name or "UTC"


class Retry(Settings):
    attempts: Annotated[int, Field(ge=1, le=100), Form("Attempts in all", "number")] = 3
    wait_seconds: Annotated[
        float,
        Field(ge=0, le=MAX_BACK_OFF_SECONDS),
        Form("Seconds to wait", "number", "Before the second attempt. The wait doubles each time, up to an hour."),
    ] = 1

    def back_off_seconds(self, failed_attempts: int) -> float:
        return min(self.wait_seconds * 2.0 ** (failed_attempts - 1), MAX_BACK_OFF_SECONDS)


class StepSettings(Settings):
    retry: Annotated[
        Retry | None,
        Form("Try again if it fails", "group", "A call that may already have done something is never sent twice."),
    ] = None
    timeout_seconds: Annotated[
        float | None,
        Field(gt=0, le=86_400),
        Form("Give up after (seconds)", "number", "How long the step may go without progress."),
    ] = None


class FlowSettings(Settings):
    time_zone: Annotated[
        str,
        AfterValidator(known_zone),
        Form("Time zone", "plain", "Where “today” and times of day are meant. If left empty, the schedule's or UTC."),
    ] = "UTC"
    max_concurrent_runs: Annotated[
        int | None,
        Field(ge=1, le=1_000_000),
        Form("Runs at once", "number", "Further runs queue until one has ended.", placeholder="No limit"),
    ] = None
    auto_retry: Annotated[
        Retry | None,
        Form(
            "Retry failed runs",
            "group",
            "Retries runs that failed for now, unless a limit was met or a call may have acted without succeeding.",
        ),
    ] = None
    timeout_seconds: Annotated[
        float,
        Field(gt=0, le=30 * 86_400),
        Form("Time limit (seconds)", "number", "Time spent only waiting does not count.", advanced=True),
    ] = 3600
    max_node_executions: Annotated[
        int,
        Field(ge=1, le=1_000_000_000),
        Form("Step limit", "number", "Ends a run that goes round without end.", advanced=True),
    ] = 1_000_000
    max_cost: Annotated[
        Decimal,
        Field(ge=0, le=1_000_000_000),
        Form("Cost limit", "number", "The most that one run may spend.", advanced=True),
    ] = Decimal(5)
    max_unpriced_tokens: Annotated[
        int,
        Field(ge=0, le=10**12),
        Form("Token limit", "number", "The most that one run may use of models without a price.", advanced=True),
    ] = 1_000_000
