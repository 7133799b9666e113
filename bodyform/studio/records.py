"""The studio's fittings, in one SQLite file that only its owner can read."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bodyform.files.refusal import Refusal
from bodyform.files.versioned import checked
from bodyform.measure.person import Person
from bodyform.measure.result import Measurement, Measurements

KEEP_DAYS = 400
SECONDS_PER_DAY = 86_400
LOCK_WAIT = 10.0  # seconds; longer than another process takes to rewrite 100,000 records after an erasure

FORMAT, VERSION = "records", 1
APPLICATION_ID = int.from_bytes(b"BDYF", "big")
SPACES = " \t\r\n\xa0"  # round a reference, they make no other customer
SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS fittings (
        id TEXT PRIMARY KEY, time REAL NOT NULL, customer TEXT NOT NULL, content TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_time ON fittings (time);
    CREATE INDEX IF NOT EXISTS by_customer ON fittings (customer, time);
    CREATE TABLE IF NOT EXISTS bags (path TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS retention AS SELECT {KEEP_DAYS} AS days;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
EXPIRY = f"? - (SELECT days FROM retention) * {SECONDS_PER_DAY}"


@dataclass(frozen=True)
class Record:
    """One fitting. Its tapes are not kept. `size` is the classifier's, and `size_label` a person's, to train on.

    `code` is empty when the fitting was done, and otherwise says with `message` why it failed. `simulated` marks a
    body that is no real person's. `shape` holds the avatar's coefficients, and `source` the scan's file. `reached`
    is what the mannequin's dictionary predicts, and `out_of_reach` the gaps. `advice` has a line for each topic,
    such as a chart's size, a body form or a garment's nearest photo. `time` is in seconds since 1970.
    """

    id: str
    measurements: Measurements
    customer: str = ""
    gender: str = ""
    gender_given: bool = False
    size: str = ""
    size_label: str = ""
    age: float | None = None
    weight_kg: float | None = None
    shape: tuple[float, ...] = ()
    simulated: bool = False
    source: str = ""
    amends: str = ""
    mannequin: str = ""
    reached: dict[str, float] = field(default_factory=dict)
    out_of_reach: dict[str, float] = field(default_factory=dict)
    advice: dict[str, str] = field(default_factory=dict)
    code: str = ""
    message: str = ""
    time: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        object.__setattr__(self, "customer", self.customer.strip(SPACES))

    def person(self) -> Person:
        """The customer, with the weight that they gave in place of the estimate."""
        weight = {"weight": Measurement(self.weight_kg, standing="typed")} if self.weight_kg else {}
        measurements = replace(self.measurements, values=self.measurements.values | weight)
        return Person(self.id, measurements, self.gender or None, self.age)


def when(record: Record) -> str:
    return datetime.fromtimestamp(record.time).strftime("%Y-%m-%d %H:%M")


def latest_of_each(records: list[Record]) -> list[Record]:
    """Of fittings in order of time, each real customer's last that was done. A nameless one is known by its scan."""
    first: dict[str, str] = {}
    for record in records:
        first[record.id] = first.get(record.amends, record.amends or record.id)
    real = (record for record in records if not record.simulated and not record.code)
    return list({(record.customer, "" if record.customer else first[record.id]): record for record in real}.values())


def day_span(first: str, last: str) -> tuple[float | None, float | None]:
    """`since` and `until` for two local days written as 2027-01-31, both included. An empty one sets no limit."""

    def midnight(day: str, days_later: int) -> float | None:
        try:
            return (datetime.strptime(day.strip(), "%Y-%m-%d") + timedelta(days_later)).timestamp() if day else None
        except (ValueError, OverflowError):
            raise Refusal("bad_date", f"{day!r} is not a date. Write year, month and day, as 2027-01-31.") from None

    return midnight(first, 0), midnight(last, 1)


class Records:
    """The store at `path`, which is made if it is missing. Threads and processes may share it.

    `keep_days` sets the store's retention; None leaves it as it is. Every method may raise `Refusal`.
    """

    def __init__(self, path: Path, keep_days: float | None = None) -> None:
        self.path = path
        with self._transaction() as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(SCHEMA)
            application, version = database.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            checked({"format": application == APPLICATION_ID and FORMAT, "version": version}, path, FORMAT, VERSION)
            if keep_days is not None:
                database.execute("UPDATE retention SET days = ?1 WHERE days != ?1", (keep_days,))
            (self.keep_days,) = database.execute("SELECT days FROM retention").fetchone()
        self.expire()

    def store(self, *records: Record) -> None:
        """Put records on the disk, all or none. Each replaces any earlier one of its id."""
        with self._transaction() as database:
            database.executemany("REPLACE INTO fittings VALUES (?, ?, ?, ?)", map(_to_row, records))

    def get(self, fitting_id: str) -> Record | None:
        return next(iter(self._select("id = ?", fitting_id)), None)

    def current(self, fitting_id: str) -> Record | None:
        """A fitting, or if it has been amended, the one that stands in its place."""
        record = self.get(fitting_id)
        while record and record.code == "amended":
            later = self._select("time >= ? AND json_extract(content, '$.amends') = ?", record.time, record.id)
            if not (done := [each for each in later if each.code in ("", "amended")]):
                break
            record = done[-1]
        return record

    def find(self, customer: str | None = None, since: float | None = None, until: float | None = None) -> list[Record]:
        """Fittings, oldest first, from `since` up to but not including `until`."""
        theirs = f"rowid IN (SELECT rowid FROM fittings WHERE trim(customer, '{SPACES}') = ?)"  # reads the index alone
        asked = {theirs: customer and customer.strip(SPACES), "time >= ?": since, "time < ?": until}
        given = {condition: value for condition, value in asked.items() if value is not None}
        return self._select(" AND ".join(given) or "1", *given.values())

    def amending(self) -> list[Record]:
        """The fittings that amend another, oldest first."""
        return self._select("json_extract(content, '$.amends') != ''")

    def recall(self, customer: str) -> Record:
        """A returning customer's latest fitting that was done, or that failed only once its shape was known."""
        theirs = [record for record in self.find(customer) if record.customer and record.code != "amended"]
        if shaped := [record for record in theirs if record.mannequin or not record.code]:
            return shaped[-1]
        if theirs:
            cause = f"No fitting of {customer!r} came as far as a shape. Finish {theirs[-1].id}, or scan."
            raise Refusal("unknown_customer", cause)
        raise Refusal("unknown_customer", f"The records hold no fitting of {customer!r}. Check the name, or scan.")

    def customers(self, since: float | None = None, until: float | None = None, gender: str = "") -> list[Record]:
        """Each real customer's latest fitting that was done, with only its sound values."""
        latest = latest_of_each(self.find(None, since, until))
        return [_only_sound(record) for record in latest if gender in ("", record.gender)]

    def erase(self, records: list[Record]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM fittings WHERE id = ?", [(record.id,) for record in records])
        self._rewrite()

    def expire(self) -> None:
        """Erase the fittings that are past the retention. A process that stays up calls this now and then."""
        with self._transaction() as database:
            expired = database.execute(f"DELETE FROM fittings WHERE time < {EXPIRY}", (time.time(),)).rowcount
        if expired:
            self._rewrite()

    def note_bag(self, bag: Path) -> None:
        """Remember a recording of this studio, so that an erasure can name it."""
        with self._transaction() as database:
            database.execute("REPLACE INTO bags VALUES (?)", (str(bag.resolve()),))

    def bags(self) -> list[Path]:
        with self._transaction() as database:
            return [Path(path) for (path,) in database.execute("SELECT path FROM bags ORDER BY path")]

    def _select(self, condition: str, *values: object) -> list[Record]:
        query = f"SELECT * FROM fittings WHERE time >= {EXPIRY} AND {condition} ORDER BY time"
        with self._transaction() as database:
            return [_from_row(*row) for row in database.execute(query, (time.time(), *values))]

    def _rewrite(self) -> None:
        """Deleting zeroes a row, but not the copies of it that earlier page splits left behind."""
        with self._transaction() as database:
            database.execute("VACUUM")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT)) as database, database:
                # The default rollback journal is deleted at each commit, where a write-ahead log would keep old rows.
                database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise Refusal(
                "records_unavailable",
                f"The records in {self.path} cannot be used: {error}. Check the path, its owner and the free space.",
            ) from error


def _only_sound(record: Record) -> Record:
    values = record.measurements.values
    return replace(record, measurements=Measurements({name: values[name] for name in record.measurements.sound}))


def _to_row(record: Record) -> tuple[str, float, str, str]:
    content: dict[str, Any] = vars(record) | {
        "measurements": {
            name: [m.value, m.uncertainty, m.standing, m.level, m.reason]
            for name, m in record.measurements.values.items()
        },
        "omitted": record.measurements.omitted,
    }
    return content.pop("id"), content.pop("time"), content.pop("customer"), json.dumps(content, default=float)


def _from_row(fitting_id: str, when: float, customer: str, text: str) -> Record:
    content = json.loads(text)
    values = {
        name: Measurement(value, uncertainty, standing, level, reason=reason)
        for name, (value, uncertainty, standing, level, reason) in content["measurements"].items()
    }
    content |= {"measurements": Measurements(values, content.pop("omitted")), "shape": tuple(content["shape"])}
    return Record(id=fitting_id, time=when, customer=customer, **content)
