"""Time every feature through Python, the command line and ROS, beside a peer, and say which targets hold.

python benchmarks/speed.py [SECTION ...]
The exit status is 1 if a target is missed. Leave the machine alone meanwhile: these are wall times.
"""

import argparse
import importlib
import io
import sys
from contextlib import redirect_stdout

from timings.rows import HEADER
from watched import scratch_folder

SECTIONS = ("measuring", "reading", "studio", "driver", "long_jobs", "tables", "records")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)")
    sections = parser.parse_args().sections or SECTIONS
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    missed, out = 0, sys.stdout
    for section in sections:
        print(f"## {section.capitalize().replace('_', ' ')}\n\n{HEADER}")
        with scratch_folder() as folder, redirect_stdout(io.StringIO()):  # the nodes' logs
            for row in importlib.import_module(f"timings.{section}").rows(folder):
                print(row, file=out, flush=True)
                missed += row.missed
        print()
    print(f"Targets missed: {missed}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
