"""From scan files to every measurement."""

import statistics
import sys

import trimesh

from bodyform.measure.batch import measure_file
from timings.inputs import POINTS, booth_scan
from timings.open3d_script import measure_with_open3d
from timings.rows import BODYFORM, Row, cold, one_core, timed

PEOPLE = (5, 10, 1)  # of each size
FOLDER = 200  # scans


def rows(folder):
    _, usual, large = files = [
        [folder / f"{points}_{number}.ply" for number in range(count)]
        for points, count in zip(POINTS, PEOPLE, strict=True)
    ]
    times = []
    for points, paths in zip(POINTS, files, strict=True):
        for path in paths:
            trimesh.PointCloud(booth_scan(points).points).export(path)
        with one_core():
            times.append(statistics.median(timed(measure_file, path, rounds=3) for path in paths))
        theirs = statistics.median(timed(measure_with_open3d, path) for path in paths)
        share = 1 / 20 if paths is usual else 0
        yield Row(f"{points:,} points, Python on one core", times[-1], "Open3D script on all", theirs, share=share)
    yield Row("Ten million points, Python", times[2], "one million", times[1], share=10)

    yield Row("`bodyform --help`", cold(*BODYFORM, "--help", rounds=5)[0], "empty Python", _python("pass"), most=0.3)
    importing = _python("import open3d")
    for points, paths in zip(POINTS, files, strict=True):
        seconds, memory = cold(*BODYFORM, "measure", paths[0], rounds=3)
        yield Row(f"{points:,} points, `bodyform measure`", seconds, "`import open3d`", importing, share=1)
    yield Row("Its peak memory", memory, "the file", large[0].stat().st_size / 1e9, most=1.5, unit="GB")
    plain = cold(*BODYFORM, "measure", usual[0], rounds=3)[0]
    for option in ("--avatar", "--report"):
        seconds = cold(*BODYFORM, "measure", usual[0], option, folder / "out", rounds=3)[0]
        yield Row(f"`bodyform measure {option}`", seconds, "without", plain)

    (scans := folder / "scans").mkdir()
    for number in range(FOLDER):
        (scans / f"{number}.ply").hardlink_to(usual[number % len(usual)])
    with one_core():
        alone = cold(*BODYFORM, "measure", scans, "--json")[0]
    together = cold(*BODYFORM, "measure", scans, "--json")[0]
    yield Row(f"A folder of {FOLDER} scans of a million points", together, "on one core", alone, share=1 / 1.7)


def _python(code):
    return cold(sys.executable, "-c", code, rounds=3)[0]
