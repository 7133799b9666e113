"""The studio's bookkeeping: each scan is one job, jobs take the mannequins in turn, and every job ends once."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from bodyform.files.refusal import Refusal
from bodyform.files.versioned import read_json, write_json
from bodyform.hardware.admission import CLOCK_SKEW

Work = TypeVar("Work")

WAITING, MEASURING, QUEUED = BEFORE_ITS_TURN = "waiting", "measuring", "queued"
CLASSIFYING, SHAPING, MOVING = IN_ITS_TURN = "classifying", "shaping", "moving"
ARRIVED, CORRECTING = "arrived", "correcting"
LEFT_OVER = "left over"  # from before a restart
ANSWERED_BY = {MEASURING: "measurer", CLASSIFYING: "classifier", SHAPING: "interpolator", MOVING: "actuator_driver"}

JOURNAL = ("open_fittings", 1)
IDS_REMEMBERED = 10_000
REDISCOVERY = 1.5  # seconds for listeners to find a restarted studio, before it reports what was left over
INTERRUPTED = Refusal("interrupted", "The studio stopped during this fitting. Scan again.")


@dataclass(frozen=True)
class Limits:
    """`deadline` is the seconds that a stage may stay silent. `max_age` is None unless a port is real."""

    queue: int
    deadline: float
    max_age: float | None = None


@dataclass(eq=False)
class Job(Generic[Work]):
    """`scanned` is the scan's stamp, in nanoseconds since 1970. A claim has no id until its scan comes."""

    work: Work
    id: str = ""
    scanned: int = 0
    stage: str = WAITING
    deadline: float = math.inf
    asked_again: str = ""
    asked_of: set[bytes] | None = None


class Desk(Generic[Work]):
    """The open jobs, oldest first. Their ids are kept in the file `journal`, so that a crash loses no outcome."""

    def __init__(
        self, journal: Path, limits: Limits, blank: Callable[[], Work], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._journal, self._limits, self._blank, self._clock = journal, limits, blank, clock
        self._started = time.time()
        self._claim: Job[Work] | None = None
        self._waiting: list[str] = []
        self._open: dict[str, Job[Work]] = {}
        self._cloud_seen: dict[str, bool] = {}
        for id, scanned in (read_json(journal, *JOURNAL)["scanned"] if journal.exists() else {}).items():
            self.adopt(id, scanned)

    @property
    def jobs(self) -> list[Job[Work]]:
        return [*self._open.values(), *filter(None, [self._claim])]

    def get(self, id: str, *stages: str) -> Job[Work] | None:
        """The open job of this id, if it is at one of `stages`, or none is named."""
        job = self._open.get(id)
        return job if job and (not stages or job.stage in stages) else None

    def knows(self, id: str) -> bool:
        return id in self._cloud_seen

    def adopt(self, id: str, scanned: int) -> None:
        """Take on a scan from before the start, only to report it."""
        self._open[id], self._cloud_seen[id] = Job(self._blank(), id, scanned), True
        self.advance(self._open[id], LEFT_OVER)

    def renew(self) -> None:
        """Start every stage's time afresh."""
        for job in self._open.values():
            self.advance(job, job.stage)

    def expect(self, ids: Iterable[str]) -> None:
        """Note the scans that have been made and are yet to come, oldest first."""
        self._waiting = list(ids)

    def claim(self, job: Job[Work], wait: float) -> Job[Work] | None:
        """Keep the next scan for `job`, for `wait` seconds. Returns the claim that it replaces, for ending."""
        if waiting := self._yet_to_come():
            raise Refusal(
                "scans_waiting",
                f"{len(waiting)} exported file{'s are' if waiting[1:] else ' is'} not yet fitted, so it is unclear "
                "whom the claim is for. Claim again in a moment, before the scan.",
            )
        job.deadline = self._clock() + wait
        replaced, self._claim = self._claim, job
        return replaced

    def next_job(self, id: str) -> Job[Work]:
        """The job for a scan that has come: the claim, if there is one and this scan has overtaken no other.

        A scan that is then refused uses the claim up too, or the next customer would be given this one's name.
        """
        if id in self._yet_to_come()[1:]:
            return Job(self._blank())
        job, self._claim = self._claim or Job(self._blank()), None
        return job

    def counted(self, id: str) -> bool:
        """Note that a cloud has come. True if its job was opened ahead of it, by a goal or by its measurements."""
        ahead = self._cloud_seen.get(id) is False
        if ahead:
            self._cloud_seen[id] = True
        return ahead

    def open(self, job: Job[Work], id: str, scanned: int, *, cloud_seen: bool) -> None:
        """Start `job` on a scan. One that is old, repeated or too many is refused, and has no other outcome."""
        job.id, job.scanned = id, scanned
        repeated = id in self._open or (self.knows(id) and self._limits.max_age is not None)
        self._cloud_seen[id] = cloud_seen
        if len(self._cloud_seen) > IDS_REMEMBERED:
            del self._cloud_seen[next(iter(self._cloud_seen))]
        if repeated:
            raise Refusal("repeated_scan", "A scan with this stamp and frame has been seen. Stamp each scan anew.")
        self._require_recent(scanned * 1e-9)
        if len(self._open) >= self._limits.queue:
            raise Refusal("queue_full", f"{len(self._open)} fittings are waiting already. Scan again in a moment.")
        self._open[id] = job
        self.advance(job, MEASURING)
        self._write_journal()

    def advance(self, job: Job[Work], stage: str) -> None:
        """Note a sign of life from a stage. The measurer works in order, so its answer is one for every scan."""
        if job.stage == MEASURING and stage != MEASURING:
            self._measurer_answered()
        job.stage = stage
        allowed = self._limits.deadline if stage in ANSWERED_BY else REDISCOVERY if stage == LEFT_OVER else math.inf
        job.deadline = self._clock() + allowed

    def release(self) -> Job[Work] | None:
        """The job whose turn at the mannequins has just come. One at a time, so that none replaces another's shape."""
        first = next(iter(self._open.values()), None)
        if first is None or first.stage != QUEUED:
            return None
        self.advance(first, CLASSIFYING)
        return first

    def to_ask_again(self, listeners: Callable[[str], set[bytes]] = lambda stage: set()) -> list[Job[Work]]:
        """Jobs whose stage has been silent for half its time, as a restart may have lost them.

        Once for each stage, and once more if it gains one of its `listeners` after that, as a slow restart does. No
        oftener, because the job itself may be what crashes it. Never a move, which nothing replays.
        """
        halfway = self._clock() + self._limits.deadline / 2
        silent = [job for job in self._open.values() if job.stage in (MEASURING, CLASSIFYING, SHAPING)]
        due = []
        for job in (job for job in silent if job.deadline < halfway):
            if job.asked_again != job.stage:
                job.asked_again, job.asked_of = job.stage, listeners(job.stage)
                due.append(job)
            elif job.asked_of is not None and listeners(job.stage) - job.asked_of:
                job.asked_of = None
                due.append(job)
        return due

    def overdue(self) -> list[tuple[Job[Work], Refusal]]:
        return [(job, self._lateness(job)) for job in self.jobs if job.deadline < self._clock()]

    def close(self, job: Job[Work]) -> None:
        if job is self._claim:
            self._claim = None
        elif job is self.get(job.id):
            del self._open[job.id]
            self._write_journal()

    def _yet_to_come(self) -> list[str]:
        return [id for id in self._waiting if not self.knows(id)]

    def _measurer_answered(self) -> None:
        for job in self._open.values():
            if job.stage == MEASURING:
                self.advance(job, MEASURING)

    def _require_recent(self, scanned: float) -> None:
        """Ids seen before the start are forgotten, so no stamp from before it may pass."""
        age = time.time() - scanned
        if self._limits.max_age is None or (scanned >= self._started and -CLOCK_SKEW <= age <= self._limits.max_age):
            return
        raise Refusal(
            "old_scan",
            f"The scan is stamped {age:.0f} s ago, and real mannequins take only one that is new since the studio "
            "started. Scan again and check the scanner's clock, or play bags with replay.launch.xml.",
        )

    def _lateness(self, job: Job[Work]) -> Refusal:
        if job.stage == LEFT_OVER:
            return INTERRUPTED
        if job.stage == WAITING:
            return Refusal("no_scan", "No scan came in time. Ask again when the customer is in the booth.")
        silent = f"The {ANSWERED_BY[job.stage]} gave no answer in {self._limits.deadline:g} s"
        return Refusal("timed_out", f"{silent}. Look at the studio's log, and scan again.")

    def _write_journal(self) -> None:
        with suppress(Refusal, OSError):  # a full disk is reported when the record is stored
            if self._open:
                scanned = {job.id: job.scanned for job in self._open.values()}
                write_json(self._journal, *JOURNAL, {"scanned": scanned}, private=True)
            else:
                self._journal.unlink(missing_ok=True)
