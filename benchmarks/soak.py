"""A long day: different people through the real graph, in bursts, with one bad scan in ten.

python benchmarks/soak.py [--people 320]
"""

import argparse
import sys
from collections import Counter

import numpy as np
import psutil
from graph import running
from watched import Watcher, nobody_scan, scratch_folder

from bodyform.files.refusal import Refusal
from bodyform.measure.scan import measure_scan
from bodyform.scan.cloud import Scan
from bodyform.sim.booth import scan_mesh
from bodyform.sim.people import random_person
from bodyform_nodes.messages import from_measurements

BURST = 5  # scans sent back to back, so that they queue
SETTLED_AFTER = 20
MOST_GROWTH = 0.10
SAME = 1e-4  # metres; another process may add its numbers up in another order


def booth_scan(seed):
    rng = np.random.default_rng(seed)
    person = random_person(rng)
    return Scan(scan_mesh(person.vertices, person.faces, rng))


def bad_scans(seed):
    """In turn: a cloud of nothing, a cloud of NaN, and a few stray points."""
    return [nobody_scan(seed), Scan(np.full((5000, 3), np.nan, np.float32)), Scan(np.eye(3, dtype=np.float32))]


def measured_alone(scan):
    try:
        return measure_scan(scan).measurements.sound if np.isfinite(scan.points).all() else {}
    except Refusal:
        return {}


def soak(watcher, people, make_scan=booth_scan, after_burst=lambda sent: None):
    """The outcomes' codes, and a sentence for each thing that went wrong."""
    order = [(seed, False) for seed in range(people)]
    for place in range(people // 9):
        order.insert(10 * place + 4, (place, True))
    expected, faults = {}, []
    for start in range(0, len(order), BURST):
        scans = [bad_scans(seed)[seed % 3] if bad else make_scan(seed) for seed, bad in order[start : start + BURST]]
        values = [measured_alone(scan) for scan in scans]
        sent = dict(zip(map(watcher.send, scans), values, strict=True))
        for id in sent:
            watcher.outcome(id)
        expected |= sent
        after_burst(len(expected))
    for id, values in expected.items():
        fitting, record = watcher.outcome(id), watcher.records.get(id)
        if len(watcher.outcomes(id)) != 1 or len(watcher.commanded(id)) != fitting.done:
            faults.append(f"{id} has {len(watcher.outcomes(id))} outcomes and {len(watcher.commanded(id))} commands")
        for found in (from_measurements(fitting.values).sound, record.measurements.sound if record else {"": 0}):
            if found.keys() != values.keys() or any(
                abs(found[n] - values[n]) > SAME * max(1, values[n]) for n in values
            ):
                faults.append(f"{id} does not have its own measurements")
    return Counter(watcher.outcome(id).code or "done" for id in expected), faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=320)
    people = parser.parse_args().people
    with scratch_folder() as folder, running(folder) as studio:
        watcher, memory = Watcher(studio), []
        nodes = {name: psutil.Process(child.pid) for name, child in studio.graph.running.items()}

        def weigh(sent):
            if sent >= SETTLED_AFTER:
                memory.append({name: node.memory_info().rss for name, node in nodes.items()})

        codes, faults = soak(watcher, people, after_burst=weigh)
    print(f"{codes.total()} scans: {dict(codes)}")
    for name, first in memory[0].items():
        growth = max(sample[name] for sample in memory) / first - 1
        print(f"{name:44} {first / 1e6:5.0f} MB after {SETTLED_AFTER} scans, then at most {growth:+.1%}")
        faults += [f"{name} grew by {growth:.1%}"] * (growth > MOST_GROWTH)
    print("\n".join(faults) or "Each scan has one outcome and one record, with its own measurements.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
