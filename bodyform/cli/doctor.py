"""`bodyform doctor`: check the install, configuration, ports and dictionaries, and say what to fix."""

import argparse
import importlib
import platform
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bodyform.cli.output import Output
from bodyform.files.folder import default_folder
from bodyform.files.refusal import Refusal

LIBRARIES = "numpy scipy sklearn matplotlib PIL jinja2 openpyxl pydantic yaml serial rich trimesh open3d"
REMEDIES = {".so": "Run `apt install libgl1 libx11-6 libudev1 libgomp1`", "'open3d'": "Run `pip install open3d`"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fleet", type=Path, metavar="FILE", help="the fleet file (default: the shipped one)")
    parser.add_argument("--params", type=Path, metavar="FILE", help="the nodes' parameters (default: the shipped ones)")
    parser.add_argument("--data-folder", type=Path, metavar="DIR", help="the studio's, if it is given one")
    parser.add_argument("--namespace", default="", help="the studio's ROS namespace, if it has one")
    parser.add_argument("--json", action="store_true", help="print one JSON object a check")


def run(args: argparse.Namespace) -> int:
    out, folder = Output(args.json), args.data_folder or default_folder(args.namespace)

    def check(topic: str, look: Callable[..., str], *arguments: Any) -> bool:
        try:
            code, message = "", look(*arguments)
        except Refusal as refusal:
            code, message, out.status = refusal.code, refusal.message, 1
        except OSError as error:
            code, message, out.status = "unreadable", f"{error}. Check the path and its owner.", 1
        out.line({"check": topic, "status": "fix" if code else "ok", "code": code, "message": message})
        out.say(f"{'FIX' if code else 'ok '}  {topic}: {' '.join(message.splitlines())}")
        return not code

    ros_missing = _import_error("bodyform_nodes.checkup")  # before any output: the ROS wheels restart Python here
    if not check("libraries", _check_libraries):
        return out.status
    from bodyform.mannequin.fleet import load_fleet
    from bodyform.studio import checkup

    check("models", checkup.check_models)
    check("data folder", checkup.check_data_folder, folder)
    check("records", checkup.check_records, folder)
    if check("fleet", lambda: f"It has {', '.join(load_fleet(args.fleet).mannequins)}."):
        fleet = load_fleet(args.fleet)
        for name in fleet.ports:
            check(f"port {name}", checkup.check_port, fleet, name)
        for name in fleet.mannequins:
            check(f"dictionary {name}", checkup.check_dictionary, fleet, name)
    check("ROS and parameters", _check_ros, ros_missing, args.params, args.namespace)
    return out.status


def _check_libraries() -> str:
    """In another process, since a broken library can end one."""
    tried = subprocess.run(
        [sys.executable, "-c", f"import {', '.join(LIBRARIES.split())}"], capture_output=True, text=True
    )
    if tried.returncode:
        cause = tried.stderr.strip().rpartition("\n")[2] or "A library crashes when it is imported"
        remedy = next((remedy for sign, remedy in REMEDIES.items() if sign in cause), "Install bodyform again")
        raise Refusal("not_installed", f"{cause}. {remedy}: see docs/install.md.")
    return f"All load on Python {platform.python_version()}."


def _check_ros(missing: ImportError | None, params: Path | None, namespace: str) -> str:
    if missing:
        raise Refusal(
            "no_ros",
            f"{missing}. The studio needs ROS 2 and bodyform_msgs, and the other commands do not: see docs/install.md.",
        )
    return str(sys.modules["bodyform_nodes.checkup"].check_graph(params, namespace))


def _import_error(module: str) -> ImportError | None:
    try:
        importlib.import_module(module)
    except ImportError as error:
        return error
    return None
