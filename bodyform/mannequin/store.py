"""Where size dictionaries are kept, and the checks that stand between a file and a moving mannequin."""

from pathlib import Path

from pydantic import ValidationError

from bodyform.files.refusal import Refusal, reading
from bodyform.files.versioned import read_json, write_json
from bodyform.mannequin.dictionary import Dictionary, settings_of
from bodyform.mannequin.fleet import SHIPPED_FLEET, Fleet

SHIPPED_DICTIONARIES = SHIPPED_FLEET.parent / "dictionaries"
FORMAT = ("size_dictionary", 1)


class Dictionaries:
    """A fleet's dictionaries: those in its own folder, and failing that the shipped one of the same id."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._read: dict[str, tuple[object, Dictionary]] = {}

    def of(self, name: str) -> Dictionary:
        """The dictionary of the mannequin `name`, read again whenever its file has changed.

        One that is missing, damaged, made for other settings, or simulated while the port is real, is refused.
        """
        for path in (self.path(name), SHIPPED_DICTIONARIES / f"{name}.json"):
            with reading(path):
                if not path.exists():
                    continue
                status = path.stat()
            edition = (status.st_ino, status.st_mtime_ns)
            if name not in self._read or self._read[name][0] != edition:
                self._read[name] = edition, self._checked(name, path)
            return self._read[name][1]
        raise _calibrate_first("no_dictionary", name, f"has no size dictionary in {self._fleet.dictionaries}")

    def path(self, name: str) -> Path:
        self._fleet.mannequin(name)
        return self._fleet.dictionaries / f"{name}.json"

    def require_replaceable(self, name: str) -> None:
        """A simulated twin of a fleet may read the real dictionaries, which took hours, but never write over them."""
        if self._fleet.simulated(name) and _is_real(self.path(name)):
            raise Refusal(
                "real_dictionary",
                f"{name} is simulated here, and {self.path(name)} is a real mannequin's. "
                "Give this fleet file another folder under `dictionaries`.",
            )

    def save(self, dictionary: Dictionary) -> Path:
        self.require_replaceable(dictionary.mannequin)
        path = self.path(dictionary.mannequin)
        write_json(path, *FORMAT, dictionary.model_dump(mode="json"))
        return path

    def _checked(self, name: str, path: Path) -> Dictionary:
        try:
            dictionary = Dictionary.model_validate(read_json(path, *FORMAT))
        except ValidationError as error:
            mistake = error.errors()[0]
            fault = f"{'.'.join(map(str, mistake['loc']))} {mistake['msg']}".strip()
            raise _calibrate_first("damaged", name, f"has a damaged dictionary, {path} ({fault})") from None
        if dictionary.simulated and not self._fleet.simulated(name):
            raise _calibrate_first("simulated_dictionary", name, f"is on a real port, and {path} is from a simulation")
        made_for = {"id": dictionary.mannequin, **dictionary.settings}
        now = {"id": name, **settings_of(self._fleet.mannequin(name))}
        if changed := [key for key in made_for | now if made_for.get(key) != now.get(key)]:
            fault = f"differs in its {' and '.join(changed)} from the mannequin for which {path} was made"
            raise _calibrate_first("mismatched_dictionary", name, fault)
        if not dictionary.is_whole(self._fleet.mannequin(name)):
            raise _calibrate_first("damaged", name, f"has a damaged dictionary, {path} (its parts disagree in length)")
        return dictionary


def _is_real(path: Path) -> bool:
    try:
        return read_json(path, *FORMAT).get("simulated") is False
    except Refusal:  # missing or damaged, so there is nothing to lose
        return False


def _calibrate_first(code: str, name: str, fault: str) -> Refusal:
    return Refusal(code, f"{name} {fault}. Calibrate first: `bodyform calibrate {name}`.")
