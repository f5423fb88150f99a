"""Finds the Chromium that the browser tests and the benchmarks drive."""

import shutil

PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def chromium_path():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    assert program, "Chromium is not on PATH. `make test` says how to install it."
    return program
