"""The file: one Zstandard stream of MessagePack frames, each after its length.

A `Heading` comes first. Each table then has a frame with its name, its columns and which of those are encrypted, and
one frame for each row. A null ends it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Any

import msgspec
import zstandard

_OPENING = b"Circus backup 1\n"
_LENGTH_BYTES = 4


class BackupError(Exception):
    """Says what is wrong and what to do."""


class Heading(msgspec.Struct):
    made_at: datetime
    migrations: list[tuple[str, str]]
    keys: dict[str, list[str]]
    """Those that the file carries in the clear."""
    proof: str
    """Something under the encryption key, by which a restore knows whether it has that key."""
    encrypted_keys: str | None = None
    """All the keys as JSON, under the encryption key, so that the one key restores everything."""


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Callable[[object], None]]:
    file.write(_OPENING)
    encode = msgspec.msgpack.Encoder().encode
    with zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False) as stream:

        def write(frame: object) -> None:
            data = encode(frame)
            stream.write(len(data).to_bytes(_LENGTH_BYTES) + data)

        yield write
        write(None)


def reading(file: IO[bytes]) -> Iterator[Any]:
    """Ends without an error only if the file is whole."""
    if file.read(len(_OPENING)) != _OPENING:
        raise BackupError("This file was not made by `circus backup`.")
    stream, decode = zstandard.ZstdDecompressor().stream_reader(file), msgspec.msgpack.Decoder().decode
    try:
        while (frame := decode(stream.read(int.from_bytes(stream.read(_LENGTH_BYTES))))) is not None:
            yield frame
        stream.read(1)  # The checksum comes last.
    except (zstandard.ZstdError, msgspec.DecodeError):
        raise BackupError("The backup is damaged or cut short. Nothing was restored.") from None
