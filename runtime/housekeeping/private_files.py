"""Files that only their owner can read, and that appear whole or not at all, even across a kill or a power cut."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_DRAFT_PREFIX = ".circus-draft-"


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """It is written without a name, so a killed process leaves nothing behind.

    Where the file system cannot do that, as on a network share, the next file in that folder removes what was left.
    """
    _remove_abandoned_drafts(path.parent)
    draft, folder = path.with_name(_DRAFT_PREFIX + secrets.token_hex(8)), os.open(path.parent, os.O_RDONLY)
    try:
        nameless = _open_nameless(path.parent)
        with os.fdopen(nameless or os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            with suppress(OSError):  # Where there are no locks, no draft is taken for abandoned either.
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                os.link(f"/proc/self/fd/{nameless}", draft.name, dst_dir_fd=folder)
            draft.replace(path)
        os.fsync(folder)
    finally:
        draft.unlink(missing_ok=True)
        os.close(folder)


def _open_nameless(folder: Path) -> int | None:
    with suppress(AttributeError, OSError):  # Only Linux has such files.
        return os.open(folder, os.O_WRONLY | os.O_TMPFILE, 0o600)
    return None


def _remove_abandoned_drafts(folder: Path) -> None:
    """A draft that is still being written is locked."""
    for draft in folder.glob(f"{_DRAFT_PREFIX}*"):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()
