"""The few IMAP commands that watching a folder takes (RFC 3501)."""

import imaplib
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from imap_tools.imap_utf7 import utf7_encode

from runtime.engine.errors import StepError
from runtime.outgoing.imap import words_of

_NO_SUCH_FOLDER = re.compile(r"\[(?:NONEXISTENT|TRYCREATE)]|n[o']t exist", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    arrived_at: float
    size_bytes: int


def imap_day(unix_time: float) -> str:
    return f"{datetime.fromtimestamp(unix_time, UTC):%d-%b-%Y}"


class Folder:
    def __init__(self, client: imaplib.IMAP4, name: str, *, read_only: bool) -> None:
        self._client = client
        quoted = re.sub(r'(["\\])', r"\\\1", utf7_encode(name).decode())
        status, counts = client.select(f'"{quoted}"', read_only)
        if status != "OK":
            if _NO_SUCH_FOLDER.search(words_of(counts)):
                raise StepError(f"the mail account has no folder “{name}”; check its spelling", permanent=True)
            raise imaplib.IMAP4.error(f"{words_of(counts)} (when the folder “{name}” was opened)")
        self._is_empty = counts[-1] == b"0"
        self.uid_validity = (client.response("UIDVALIDITY")[1][-1] or b"").decode()

    def _ask(self, *words: str) -> list[Any]:
        status, answer = self._client.uid(*words)
        if status != "OK":
            raise imaplib.IMAP4.error(words_of(answer))
        return answer

    def search(self, criteria: str) -> list[int]:
        lines = () if self._is_empty else self._ask("SEARCH", criteria)
        return sorted(int(uid) for line in lines if line for uid in line.split())

    def highest_uid(self) -> int:
        return max(self.search("UID *"), default=0)

    def uids_after(self, last_uid: int) -> list[int]:
        """A range up to * includes the last mail even if its UID is lower."""
        return [uid for uid in self.search(f"UID {last_uid + 1}:*") if uid > last_uid]

    def listing(self, uid: int) -> Listing | None:
        """None if the mail has been deleted meanwhile. News of other mails may be mixed into any answer."""
        for line in self._ask("FETCH", str(uid), "(INTERNALDATE RFC822.SIZE)"):
            if isinstance(line, bytes) and (size := re.search(rb"RFC822\.SIZE (\d+)", line)):
                arrived = re.search(rb'INTERNALDATE " ?([^"]+)"', line)
                at = (
                    datetime.strptime(arrived[1].decode(), "%d-%b-%Y %H:%M:%S %z").timestamp()
                    if arrived
                    else time.time()
                )
                return Listing(at, int(size[1]))
        return None

    def fetch(self, uid: int, section: str = "") -> bytes | None:
        """With PEEK, which leaves the mail unread."""
        answer = self._ask("FETCH", str(uid), f"(BODY.PEEK[{section}])")
        return next((part[1] for part in answer if isinstance(part, tuple)), None)

    def mark_read(self, uid: int) -> None:
        self._ask("STORE", str(uid), "+FLAGS.SILENT", r"(\Seen)")
