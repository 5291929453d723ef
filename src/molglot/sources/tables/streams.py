"""Opening a file whatever its compression and encoding."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from molglot.errors import MolglotError
from molglot.sources.tables import limits

_CHUNK_BYTES = 2**20
_GZIP_MAGIC = b"\x1f\x8b"
# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# A lone surrogate marks bad bytes, since U+FFFD does occur in sound files, such as model outputs.
_MARK_UNDECODABLE = "molglot.mark"
codecs.register_error(_MARK_UNDECODABLE, lambda error: ("\udcff", error.end))


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, decompressed if it is gzipped."""
    try:
        if path.is_dir():
            raise MolglotError(f"{path} is a folder. Name a file inside it.")
        if not path.exists():
            raise MolglotError(f"{path} does not exist. Check the path.")
        if not path.is_file():
            raise MolglotError(f"{path} is a pipe or a device. Save its content to a file first.")
        limits.require_within(path, path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
        with path.open("rb") as file:
            if file.peek(2).startswith(_GZIP_MAGIC):
                with gzip.open(file) as unpacked:
                    yield cast(IO[bytes], unpacked)
            else:
                yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise MolglotError(f"{path} is a damaged gzip file ({error}). Copy it again.") from error
    except OSError as error:
        raise MolglotError(f"{path} cannot be read: {error.strerror or error}.") from error


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """The content for a format that jumps about, which a gzip stream does too slowly."""
    with open_bytes(path) as file:
        if not isinstance(file, gzip.GzipFile):
            yield file
            return
        unpacked = io.BytesIO()
        unpacked.writelines(_chunks(path, file))
        unpacked.seek(0)
        yield unpacked


@contextmanager
def open_text(path: Path, errors: str = "replace") -> Iterator[TextIO]:
    """Text in any usual encoding, gzipped or not, with every kind of line end read as `\\n`."""
    with open_bytes(path) as file:
        encoding = _survey(path, file)
        file.seek(0)
        with io.TextIOWrapper(file, encoding, errors) as text:
            yield text


@contextmanager
def open_marked_text(path: Path) -> Iterator[TextIO]:
    """As `open_text`, with bad bytes marked for `is_undecodable`."""
    with open_text(path, _MARK_UNDECODABLE) as text:
        yield text


def is_undecodable(text: str) -> bool:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return True
    return "\0" in text


def numbered_lines(path: Path, text: TextIO) -> Iterator[tuple[int, str]]:
    """Lines from 1, without their ends."""
    longest = limits.MAX_LINE_CHARACTERS
    for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), start=1):
        if len(line) > longest:
            limits.require_within(path, len(line), longest, f"characters a line, at line {number}")
        # Joined files have marks inside them, and DOS tools end a file with Ctrl-Z.
        yield number, line.rstrip("\n\x1a").lstrip("\ufeff")


def _chunks(path: Path, file: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK_BYTES):
        size += len(chunk)
        limits.require_within(path, size, limits.MAX_FILE_BYTES, "bytes once decompressed")
        yield chunk


def _survey(path: Path, file: IO[bytes]) -> str:
    """Check the size, and name the encoding. One accent on the last line can decide it."""
    declared = _encoding_from_start(path, file.read(4096))
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    lines = sound = broken = 0
    for chunk in _chunks(path, file):
        lines += chunk.count(b"\n")
        limits.require_within(path, lines, limits.MAX_LINES, "lines")
        if not declared and not chunk.isascii():
            text = decoder.decode(chunk)
            bad = text.count("\ufffd") - chunk.count("\ufffd".encode())
            broken += bad
            sound += len(text) - len(text.encode("ascii", "ignore")) - bad
    broken += len(decoder.decode(b"", final=True))
    # cp1252 hardly ever forms UTF-8 by chance, so a little sound UTF-8 outweighs some damage.
    return declared or ("cp1252" if broken > 10 * sound else "utf-8")


def _encoding_from_start(path: Path, start: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 40:
        return "utf-16-be" if even > odd else "utf-16-le"
    if sum(byte < 9 or 13 < byte < 26 for byte in start) > max(2, len(start) / 50):
        raise MolglotError(f"{path} is not text, or is damaged. Save it again as CSV or TSV.")
    return None
