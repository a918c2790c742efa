"""Reads and writes single files. What goes wrong with one becomes a LabError that names it."""

import errno
import fcntl
import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from tournament.errors import LabError

T = TypeVar("T")

PARTIAL = ".partial"  # ends the name of a file that is still being written
_TAIL_BYTES = 64


def read(path: Path, kind: type[T]) -> T:
    with reading(path), path.open("rb", buffering=0) as file:  # a large run is thousands of small files
        return cast(T, decode(file.read(), kind))


def read_as_is(path: Path, kind: Any = Any) -> Any:
    """A file in a game's own format, which may hold numbers such as NaN."""
    with reading(path):
        return msgspec.convert(json.loads(path.read_bytes()), kind)


def check_object(path: Path) -> None:
    """Checks that a file is one JSON object throughout, without building its values unless it must."""
    try:
        keys: dict[str, Any] = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
    except (OSError, ValueError, RecursionError):
        keys = read_as_is(path, dict[str, Any])
    if not keys:
        raise LabError(f"{path} is damaged (it is empty).")


def check_end(path: Path) -> None:
    """Finds a missing, emptied or shortened file of JSON objects without reading it through."""
    with reading(path), path.open("rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        if not os.pread(file.fileno(), _TAIL_BYTES, max(0, size - _TAIL_BYTES)).rstrip().endswith(b"}"):
            raise ValueError("it stops short" if size else "it is empty")


def decode(document: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(document, type=kind)
    except ValueError:  # the slower parser also takes a byte-order mark, and lone surrogates in a program's output
        return msgspec.convert(json.loads(document, parse_float=_finite, parse_constant=_finite), kind)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise LabError(f"{path} is missing.") from None
    except OSError as error:
        raise LabError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path} is damaged ({error}).") from None


def write_whole(path: Path, data: bytes) -> None:
    """The file appears whole or not at all, whenever the process or the machine stops."""
    partial = Path(f"{path}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = " Free some space, then run the same command again." if full else ""
        raise LabError(f"Cannot write to {path}: {error.strerror}.{fix}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """As `writing`, in a folder that is made if need be, and that one thread or process writes to at a time."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number
