"""Bad stances and partial scans of simulated people: no trunk girth given as sound may be 30 mm out.
Nor may it for people who lack a limb, and a mannequin or the like may not be measured at all.

.venv/bin/python benchmarks/stances.py [--people 20] [--seed 0]
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from bodyform.files.refusal import Refusal
from bodyform.measure.scan import measure_scan

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from bad_stances import STANCES, TRUNK, WORST
from missing_parts import LACKING, THINGS

CASES = STANCES | LACKING | THINGS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stances", nargs="*", default=list(CASES))
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    worst, things = 0.0, 0
    for name in args.stances:
        errors, outcomes = [], Counter()
        for index in range(args.people):
            scan, truth = CASES[name](np.random.default_rng((args.seed, index)))
            try:
                sound = measure_scan(scan).measurements.sound
            except Refusal as refusal:
                outcomes[refusal.code] += 1
                continue
            outcomes["measured"] += 1
            things += not truth
            errors += [(abs(sound[girth] - truth[girth]), girth, index) for girth in TRUNK if truth and girth in sound]
        error, girth, index = max(errors, default=(0, "", ""))
        worst = max(worst, error)
        print(
            f"{name:18}{len(errors):4} sound trunk girths, worst {1000 * error:3.0f} mm {girth} {index}", dict(outcomes)
        )
    print(f"worst {1000 * worst:.0f} mm; target {1000 * WORST:.0f}")
    print(f"{things} things measured as people; target 0")
    return worst > WORST or things > 0


if __name__ == "__main__":
    sys.exit(main())
