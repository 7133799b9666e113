"""What the driver must not forget when it restarts."""

import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from bodyform.files.refusal import Refusal
from bodyform.files.versioned import read_json, write_json

FORMAT = ("driver_state", 1)


class Holds(BaseModel, frozen=True, defer_build=True):
    """Whatever keeps a mannequin still, by its id. A reservation is a holder and a purpose."""

    stopped: bool
    parked: frozenset[str] = frozenset()
    needs_home: frozenset[str] = frozenset()
    reserved: dict[str, tuple[str, str]] = {}


class Memory:
    """Holds, kept in a file. `trouble` says why that file could not be read or last be written."""

    def __init__(self, path: Path, mannequins: Collection[str]) -> None:
        self._path = path
        self._lock = threading.RLock()
        self.trouble = ""
        try:
            self.holds = Holds(**read_json(path, *FORMAT)) if path.exists() else Holds(stopped=False)
        except (Refusal, ValidationError, OSError):
            self.holds = Holds(stopped=True, needs_home=frozenset(mannequins))
            self.trouble = f"{path} cannot be read, so the driver has stopped. Run `bodyform resume`, then `home`."

    def update(self, **changes: Any) -> None:
        """The change takes effect even if it cannot be written."""
        with self._lock:
            earlier, self.holds = self.holds, self.holds.model_copy(update=changes)
            if self.holds == earlier and not self.trouble:
                return
            try:
                write_json(self._path, *FORMAT, self.holds.model_dump(mode="json"))
                self.trouble = ""
            except Refusal as refusal:
                self.trouble = f"{refusal.message} Until then a restart forgets `stop` and `park`."

    def mark(self, hold: str, mannequin: str, held: bool) -> None:
        """Add a mannequin to `parked` or `needs_home`, or take it out."""
        with self._lock:
            others = getattr(self.holds, hold) - {mannequin}
            self.update(**{hold: others | {mannequin} if held else others})
