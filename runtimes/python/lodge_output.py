"""Begins each line written during a call with "[call ID] ", for Lodge to file it by."""

import io
import os
import re
import sys
import threading
from contextvars import ContextVar
from typing import Any, Optional

ID_HEADER = "x-request-id"
FIT_ID = re.compile(r"[!-~]{1,128}")
# Bounds on the lines that are held back until they end.
MAX_HELD_BYTES = 1 << 14
MAX_HELD_LINES = 1024

MARK: ContextVar[bytes] = ContextVar("lodge_mark", default=b"")
STREAMS: list["Lines"] = []


class Lines(io.BufferedIOBase):
    """Passes whole lines on, since print writes a line's parts one by one."""

    def __init__(self, original: Any) -> None:
        self.original, self.name = original, original.name
        self.reset()
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self.lock = threading.RLock()
        self.held: dict[bytes, bytes] = {}
        # The mark of a line that was flushed before it ended.
        self.open: Optional[bytes] = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self.original.fileno())

    def write(self, data: Any) -> int:
        mark, chunk = MARK.get(), bytes(data)
        with self.lock:
            text = self.held.pop(mark, b"") + chunk
            end = text.rfind(b"\n") + 1
            if len(text) - end > MAX_HELD_BYTES or len(self.held) >= MAX_HELD_LINES:
                end = len(text)
            if end < len(text):
                self.held[mark] = text[end:]
            self.emit(mark, text[:end])
        return len(chunk)

    def flush(self) -> None:
        mark = MARK.get()
        with self.lock:
            self.emit(mark, self.held.pop(mark, b""))

    def end_line(self, mark: bytes) -> None:
        if mark in self.held or self.open == mark:
            self.write(b"\n")

    def emit(self, mark: bytes, text: bytes) -> None:
        if not text:
            return
        # Another call's unfinished line is ended, so that no line has two writers.
        start = b""
        if self.open != mark:
            start = mark if self.open is None else b"\n" + mark
        self.open = None if text.endswith(b"\n") else mark
        marked = start + text[:-1].replace(b"\n", b"\n" + mark) + text[-1:]
        rest = memoryview(marked)
        while rest:
            rest = rest[os.write(self.fileno(), rest) :]


def install() -> None:
    """Must run before the function's code, whose loggers keep hold of a stream."""
    for name in ("stdout", "stderr"):
        original = getattr(sys, name)
        lines: Any = Lines(original)
        STREAMS.append(lines)
        marked = io.TextIOWrapper(
            lines, original.encoding, original.errors, write_through=True
        )
        setattr(sys, name, marked)


def begin_call(request_id: str) -> None:
    """Mark what this thread or task writes from now on."""
    end_call()  # The last call's answer may have been streamed.
    fit = FIT_ID.fullmatch(request_id)
    MARK.set(f"[call {request_id}] ".encode() if fit else b"")


def end_call() -> None:
    """End the lines that the call has left unfinished."""
    if mark := MARK.get():
        for lines in STREAMS:
            lines.end_line(mark)
