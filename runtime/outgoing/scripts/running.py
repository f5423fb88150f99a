"""The call behind Script."""

from __future__ import annotations

import secrets
from contextlib import nullcontext
from decimal import Decimal
from typing import TYPE_CHECKING

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import BadJson, Value, dump_json, parse_json, shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.scripts import advice
from runtime.outgoing.scripts.lanes import LONG, MAX_SECONDS, QUICK, Lane
from runtime.outgoing.scripts.prelude import PRELUDE
from runtime.outgoing.scripts.translating import Program

if TYPE_CHECKING:
    from pydantic_monty import MontyRuntimeError, MontySyntaxError

REPORT = "$script"
"""A result with this field is no payload, but holds what was `printed` and the `value` or the `error`."""

PREVIEW_SECONDS = 2
_PRINTED_BYTES = 1 << 20
_PRINTED_LINES = 50
_LINE_CHARACTERS = 2000
_QUICK_INPUT_BYTES = 500_000
_SCRIPT_FILE = "<python-input-1>"  # The prelude is the session's first input.
_NO_WAY_OUT = "a script has no files, network or environment, so use a node for that"
_MODULES = (
    "base64, collections, csv, datetime, decimal, functools, hashlib, itertools, json, math, random, re, statistics"
)


class _Outgrown(StepError):
    """It needed more than its lane gives, or lost its process."""


async def run_script(program: Program, request: Value, attempt: Attempt) -> Value:
    """Takes the `data` that the script can read, by name, and the time `zone`."""
    # Waiting for a turn is not idle time. The script's own time is counted in its process.
    with attempt.off_the_clock() if attempt.site.run_id else nullcontext():
        return await _run(program, request, attempt)


async def _run(program: Program, request: Value, attempt: Attempt) -> Value:
    data = {name: dump_json(value).decode() for name, value in request["data"].items()}
    report = {}
    # A third go is for a process that was killed from outside, as when the server is stopped.
    for lane in (QUICK, LONG, LONG)[sum(map(len, data.values())) > _QUICK_INPUT_BYTES :]:
        printed: list[str] = []
        try:
            report = {"value": await _run_in(lane, program, data, request, attempt, printed)}
        except StepError as error:
            report = {"error": error.as_data()}
            if isinstance(error, _Outgrown) and (lane is QUICK or not error.permanent):
                continue
        break
    value = report.get("value")
    if printed or "error" in report or (isinstance(value, dict) and REPORT in value):
        return {REPORT: True, "printed": printed, **report}
    return value  # A result that is sent on as it is is stored only once.


async def _run_in(
    lane: Lane, program: Program, data: dict[str, str], request: Value, attempt: Attempt, printed: list[str]
) -> Value:
    from pydantic_monty import CollectString, MontyCrashedError, MontyRuntimeError, MontySyntaxError

    seconds = min(attempt.idle_seconds, MAX_SECONDS if attempt.site.run_id else PREVIEW_SECONDS)
    inputs: dict[str, Value] = {f"_circus_{number}": Decimal(text) for number, text in enumerate(program.fractions)}
    inputs |= {"_circus_mark": secrets.token_hex(8), **data}
    prelude = PRELUDE + "".join(f"{name} = _circus_loads({name})\n" for name in data)
    output = CollectString(_PRINTED_BYTES)
    try:
        async with lane.session(attempt.site.flow_id, seconds, request["zone"]) as session:
            await session.feed_run(prelude, inputs=inputs)
            sent = await session.feed_run(program.source, print_callback=output)
        return parse_json(str(sent).encode())
    except BadJson as error:
        raise TooLarge(f"what the script sends on {error}") from None
    except MontyCrashedError as error:
        if error.timed_out:
            raise _too_slow(seconds, attempt) from None
        raise _Outgrown("the script's process was lost; try again", "SCRIPT_ERROR") from None
    except (MontyRuntimeError, MontySyntaxError) as error:
        raise _in_words(error, program, request["data"]["payload"], _too_slow(seconds, attempt)) from None
    finally:
        lines = output.output.splitlines()
        printed += [shorten(line, _LINE_CHARACTERS) for line in lines[:_PRINTED_LINES]]
        if len(lines) > _PRINTED_LINES:
            printed.append(f"It printed {len(lines) - _PRINTED_LINES:,} more lines, which are left out.")


def _too_slow(seconds: float, attempt: Attempt) -> StepError:
    otherwise = "raise the step's time limit" if attempt.site.run_id else "use a test run, which gives it longer"
    message = f"the script was stopped after {seconds:g} s; look for a loop that never ends, or {otherwise}"
    return _Outgrown(message, "NODE_TIMEOUT", permanent=True)


def _in_words(
    error: MontyRuntimeError | MontySyntaxError, program: Program, payload: Value, too_slow: StepError
) -> StepError:
    kind, said = error.display("type-msg").partition(":")[0], shorten(error.display("msg"), 300)
    frames = [frame for frame in error.traceback() if frame.filename == _SCRIPT_FILE]
    line = program.typed_line(frames[-1].line, frames[-1].column - 1) if frames else None
    where = f"in line {line}, " if line else ""
    details: dict[str, Value] = {"line": line} if line else {}
    match kind:
        case "TimeoutError" if "time limit" in said:
            return too_slow
        case "MemoryError" if f"> {_PRINTED_BYTES} " in said:
            return TooLarge(f"the script printed more than {_PRINTED_BYTES >> 20} MiB; print less")
        case "MemoryError":
            cause = f"the script needed more than {LONG.memory_bytes >> 20} MiB of memory; keep less data at once"
            return _Outgrown(where + cause, "TOO_LARGE", permanent=True, **details)
        case "TimeoutError" if "sleep" in said:
            cause = "a script cannot sleep, so use a Wait node"
        case "KeyError":
            cause = f"there is no field or key “{said}” (KeyError)"
        case "ModuleNotFoundError":
            cause = f"{said[:1].lower()}{said[1:]}; a script can import {_MODULES}"
        case "PermissionError" | "RuntimeError" if "Permission denied" in said or "in this environment" in said:
            cause = _NO_WAY_OUT
        case _ if kind.startswith("decimal."):
            cause = f"these numbers cannot be calculated with ({kind.removeprefix('decimal.')})"
        case _:
            cause = f"{said.rstrip('.')} ({kind})" if said else f"it raised {kind}"
    if fix := advice.for_error(kind, said, payload):
        cause += f"; {fix}"
    return StepError(where + cause, "SCRIPT_ERROR", permanent=True, **details)
