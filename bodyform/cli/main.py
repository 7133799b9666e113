"""The `bodyform` command. Only the chosen command's module is imported, so that `--help` is quick.

A command's module has `add_arguments(parser)` and `run(args)`, which returns the exit status.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from bodyform.files.refusal import Refusal

CORE_COMMANDS = {
    "measure": "tailoring measurements from scans",
    "classify": "gender, size and figure type",
    "shape": "the mannequin and actuator positions for a body",
    "body": "3D bodies from tape values",
    "sizes": "design or score a size chart",
    "cluster": "find the body forms among customers",
    "train": "fit the classifiers to a labelled table",
    "records": "list, label, export and erase fittings",
    "doctor": "check the install, configuration, ports and dictionaries",
}
ROS_COMMANDS = {
    "demo": "fit a woman and a man in a simulated studio",
    "launch": "start a launch file where `ros2 launch` is not installed",
    "fit": "ask a running studio for a fitting",
    "status": "each mannequin, and whose shape it holds",
    "stop": "hold every mannequin until `resume`",
    "resume": "allow motion after `stop`",
    "home": "bring mannequins to a known position",
    "park": "shrink a mannequin for dressing",
    "jog": "move one actuator",
    "calibrate": "learn a mannequin's size dictionary",
    "bag": "record, play and check bags",
    "shoot": "photograph a garment in every shape",
}
ROS_MODULES = ("rclpy", "bodyform_msgs", "builtin_interfaces", "rcl_interfaces", "sensor_msgs", "std_msgs", "std_srvs")
NO_ROS = (
    "This command needs ROS 2 and bodyform_msgs. Source a colcon workspace that has them, or get both with "
    "`pip install ./bodyform_msgs` in a clone of bodyform (Python 3.10 to 3.12, a C++ compiler). See docs/install.md."
)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if "measure" in arguments[:1] and "numpy" not in sys.modules:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # it has a process for each core, and idle BLAS threads spin
    parser = argparse.ArgumentParser(prog="bodyform", description="A fitting studio: scans, sizes and mannequins.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    try:
        for name, summary in (CORE_COMMANDS | ROS_COMMANDS).items():
            command = commands.add_parser(name, help=summary, description=summary)
            if name in arguments[:1]:
                package = "bodyform.cli" if name in CORE_COMMANDS else "bodyform_nodes.commands"
                module = importlib.import_module(f"{package}.{name}")
                module.add_arguments(command)
                command.set_defaults(run=module.run)
        args = parser.parse_args(arguments)
        return int(args.run(args))
    except Refusal as refusal:
        from bodyform.cli.output import printable

        print("bodyform:", "\n".join(map(printable, refusal.message.split("\n"))), file=sys.stderr)
        return 1
    except ImportError as error:
        needs_ros = str(error.name).partition(".")[0] in ROS_MODULES
        print(
            "bodyform:", NO_ROS if needs_ros else f"{error}. `bodyform doctor` says what to install.", file=sys.stderr
        )
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit's flush fails aloud
        return 1
    except KeyboardInterrupt:
        return 130
