"""Many inputs at once: scans, folders of scans and tables, in order, on every core."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from bodyform.files.refusal import Refusal, reading
from bodyform.measure.person import Person, Refused, Scanned

T = TypeVar("T")

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
AVATAR_SUFFIX = ".avatar.obj"


def measure_file(path: Path, gender: str | None = None, **options: Any) -> Scanned:
    """The person in a scan file. `options` are `measure_scan`'s."""
    from bodyform.measure.scan import measure_scan
    from bodyform.scan.read import read_scan

    measured = measure_scan(read_scan(path), **options)
    return Scanned(str(path), measured.measurements, gender, shape=tuple(measured.avatar.shape.tolist()))


def list_inputs(
    paths: Iterable[Path], read: Callable[[Path], Sequence[Person | Refused]], *, once: bool = False
) -> list[Any]:
    """What `paths` stand for, in order: a Path for each scan, and what `read` gives for each table.

    With `once`, a file that is named again, or both by itself and by its folder, is not listed again.
    """
    inputs: list[Path | Person | Refused] = []
    listed: set[Path] = set()
    for path in paths:
        try:
            with reading(path):
                for file in _scans_in(path) if path.is_dir() else [path]:
                    if (name := file.absolute()) not in listed or not once:
                        listed.add(name)
                        inputs += read(file) if file is path and is_table(file) else [file]
        except Refusal as refusal:
            inputs.append(Refused.of(path, refusal))
    return inputs


def is_table(path: Path) -> bool:
    from bodyform.scan.read import is_scan

    return path.suffix.lower() in TABLE_SUFFIXES and path.exists() and not is_scan(path)


def measure_inputs(
    inputs: Sequence[Path | Person | Refused], measure: Callable[[Path], T], start: str = "fork"
) -> Iterator[T | Person | Refused]:
    """`inputs` with each scan replaced by `measure`'s result or refusal.

    With several scans and cores, `measure` runs in worker processes, so it and its result must pickle. A process
    that has threads, such as a node, passes `start="spawn"`.
    """
    scans = [item for item in inputs if isinstance(item, Path)]
    workers = min(len(scans), len(os.sched_getaffinity(0)))
    results = _in_workers(scans, measure, workers, start) if workers > 1 else (_attempt(measure, s) for s in scans)
    with closing(results):
        for item in inputs:
            yield next(results) if isinstance(item, Path) else item


def _scans_in(folder: Path) -> list[Path]:
    from bodyform.scan.read import SCAN_SUFFIXES

    files = sorted(p for p in folder.iterdir() if p.suffix.lower() in SCAN_SUFFIXES and not p.name.startswith("."))
    if scans := [path for path in files if path.is_file() and not is_table(path)]:
        return [path for path in scans if not path.name.endswith(AVATAR_SUFFIX)] or scans  # not everyone twice
    raise Refusal(
        "no_scans", f"{folder} holds no scan ({', '.join(sorted(SCAN_SUFFIXES))}). Name the folder that does."
    )


def _attempt(measure: Callable[[Path], T], path: Path) -> T | Refused:
    try:
        return measure(path)
    except Refusal as refusal:
        return Refused.of(path, refusal)


def _in_workers(scans: Sequence[Path], measure: Callable[[Path], Any], workers: int, start: str) -> Any:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    waiting = deque(scans)
    while waiting:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context(start), _start_worker)
        running: deque[Any] = deque()
        try:
            while waiting:
                while len(running) < min(len(waiting), 4 * workers):
                    running.append(pool.submit(_attempt, measure, waiting[len(running)]))
                yield running.popleft().result()
                waiting.popleft()
        except BrokenProcessPool:
            if workers == 1:  # alone, so this scan is the one that ends its worker
                scan = waiting.popleft()
                yield Refused(str(scan), "worker_died", f"{scan} ended its process. Free some memory or thin the scan.")
            workers = 1
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Keep to one core, leave Ctrl-C to the parent, and end with it."""
    import multiprocessing
    import threading

    from threadpoolctl import threadpool_limits

    def end_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for libraries that load later
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()
