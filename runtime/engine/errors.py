"""The ways in which a step can fail."""

import math
from typing import Any, Self


class StepError(Exception):
    """A step failed. The message is shown to people, so it names the cause and, where there is one, the fix."""

    def __init__(
        self,
        message: str,
        code: str = "BAD_VALUE",
        *,
        did_nothing: bool = False,
        permanent: bool = False,
        retry_after_seconds: float = 0,
        **details: Any,
    ) -> None:
        """`did_nothing` says that a call surely had no effect; `permanent`, that another attempt cannot help.

        `details` become fields of `error` in later formulas: `status`, or the `row` and `value` at fault.
        """
        super().__init__(message)
        self.message = message
        self.code = code
        self.did_nothing = did_nothing
        self.permanent = permanent
        self.retry_after_seconds = math.ceil(retry_after_seconds)  # The journal would give a float back as a Decimal.
        self.details = details

    def as_data(self) -> dict[str, Any]:
        return {
            "message": self.message,
            "code": self.code,
            "did_nothing": self.did_nothing,
            "permanent": self.permanent,
            "retry_after_seconds": self.retry_after_seconds,
            **self.details,
        }

    def in_row(self, row: int) -> Self:
        self.message = f"in row {row}, {self.message}"
        self.details["row"] = row
        return self


class Missing(StepError):
    """A formula read something that is not there. `default` and the emptiness comparisons catch this alone."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "MISSING_FIELD")


class TooLarge(StepError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "TOO_LARGE", permanent=True)


class InternalError(StepError):
    def __init__(self) -> None:
        super().__init__("Circus met a fault of its own; the server's log has the details", "INTERNAL_ERROR")


class Terminated(StepError):
    """A node ends the run as a Terminate does. The message is the run's, as it is."""

    def __init__(self, message: str, ending_code: str | None = None, ended_by: str = "node") -> None:
        super().__init__(message, ending_code or "TERMINATED")
        self.ending_code, self.ended_by = ending_code, ended_by


class BadFormula(Exception):
    """A template cannot be compiled."""
