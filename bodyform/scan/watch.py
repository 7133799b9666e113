"""A scanner's export folder: each file is taken once, and only when it is whole."""

import os
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import psutil

from bodyform.files.refusal import Refusal, reading
from bodyform.files.versioned import read_json, write_json
from bodyform.scan.cloud import Scan
from bodyform.scan.read import SCAN_SUFFIXES, is_scan, read_scan

LEDGER = ("taken_exports", 1)
UNCOUNTED = (".obj", ".xyz", ".csv")  # no header says when these are whole
UNCOUNTED_WAITS = 5
BROKEN_WAITS = 30  # a file that does not read may be one whose writer has stalled
REMEMBERED = 100_000  # files, nine years of 30 a day. One that is gone may come back with its share.


@dataclass(frozen=True)
class Export:
    """`arrived` is in nanoseconds since the epoch. It differs between files, and is the same after a restart."""

    path: Path
    key: str
    arrived: int
    content: Scan | Refusal


class ExportFolder:
    """Offers a file once it has not changed for `quiet` seconds, no program here is writing it, and it reads whole.

    `ledger` is the file that remembers what was taken. It holds hashes, as a file's name may be a customer's.
    `waiting` has the arrival and key of each scan that is not yet taken, by name, in the order of their appearing.
    """

    def __init__(self, folder: Path, ledger: Path, quiet: float) -> None:
        self._folder, self._ledger, self._quiet = folder.resolve(), ledger, quiet
        self._taken = dict.fromkeys(read_json(ledger, *LEDGER)["taken"] if ledger.exists() else ())
        self.waiting: dict[str, tuple[int, str]] = {}
        self._first_seen: dict[str, float] = {}
        self._broken: set[str] = set()

    def look(self, now: float) -> None:
        """Bring `waiting` up to date. It is empty if the folder is refused."""
        before, self.waiting = self.waiting, {}
        files = self._files()
        self._first_seen = {key: self._first_seen.get(key, now) for key in files}
        self._broken &= files.keys()
        untaken = sorted((at, key, name) for key, (at, name) in files.items() if key not in self._taken)
        scans = {name: (at, key) for at, key, name in untaken if is_scan(self._folder / name)}
        self.waiting = {name: scans[name] for name in before | scans if name in scans}

    def next(self, now: float | None = None) -> Export | None:
        """The oldest file that is ready. It is offered again until it is marked taken. `now` is a monotonic time."""
        now = time.monotonic() if now is None else now
        self.look(now)
        for name, (arrived, key) in self.waiting.items():
            path = self._folder / name
            waits = BROKEN_WAITS if key in self._broken else UNCOUNTED_WAITS if path.suffix.lower() in UNCOUNTED else 1
            if now - self._first_seen[key] < waits * self._quiet or _being_written(path):
                continue
            content = _content(path)
            if isinstance(content, Refusal) and key not in self._broken:
                self._broken.add(key)
            elif key in self._files():  # unchanged while it was read
                return Export(path, key, arrived, content)
        return None

    def mark_taken(self, export: Export) -> None:
        """If the ledger cannot be written this raises Refusal, and the file stays taken until a restart."""
        self._taken[export.key] = None
        gone = [key for key in self._taken if key not in self._first_seen]
        for key in gone[:-REMEMBERED]:
            del self._taken[key]
        write_json(self._ledger, *LEDGER, {"taken": list(self._taken)}, private=True)

    def _files(self) -> dict[str, tuple[int, str]]:
        """When each file arrived and its name, by a key that changes whenever the file does."""
        with reading(f"The export folder {self._folder}", "Create or mount it."):
            entries = list(os.scandir(self._folder))
        files = {}
        for entry in entries:
            if entry.name.lower().endswith(SCAN_SUFFIXES) and not entry.name.startswith("."):
                with suppress(OSError):  # gone since the listing
                    if entry.is_file():
                        status, name = entry.stat(), os.fsencode(entry.name)
                        key = sha256(b"%b/%d/%d" % (name, status.st_size, status.st_mtime_ns)).hexdigest()[:20]
                        # A copy can keep an old mtime, but not an old ctime. Files of one clock tick share both.
                        files[key] = (status.st_ctime_ns + zlib.crc32(name) % 1_000_000, entry.name)
        return files


def _content(path: Path) -> Scan | Refusal:
    try:
        return read_scan(path)
    except Refusal as refusal:
        return refusal


def _being_written(path: Path) -> bool:
    """Whether a process that this user can see has the file open for writing."""
    opened = (file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or ())
    return any(file.path == str(path) and file.mode != "r" for file in opened)
