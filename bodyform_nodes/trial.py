"""A simulated studio that is started for one command, hears no other, and leaves nothing behind."""

import tempfile
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bodyform.files.refusal import Refusal
from bodyform.mannequin.fleet import load_fleet
from bodyform_nodes.client import Client, connect
from bodyform_nodes.launch_file import read_launch
from bodyform_nodes.launching import end_like_ctrl_c, launched
from bodyform_nodes.parameter_file import moved_under, parameters_in

STARTUP = 120.0  # seconds for every node to start, on the busiest machine


@contextmanager
def trial_studio(
    fleet: Path | None = None, params: Path | None = None, record: Path | None = None, namespace: str = ""
) -> Iterator[Client]:
    """A client of the whole graph, once it is ready. A node that cannot start is refused in its own words.

    It takes from `params` what a studio in `namespace` would, but leaves that studio's export folder alone.
    """
    if not all(port.simulated for port in load_fleet(fleet).ports.values()):
        raise Refusal("real_ports", f"{fleet} names a real port. Name a simulated fleet, or none.")
    own, lines = f"trial_{uuid.uuid4().hex[:8]}", deque[str](maxlen=200)
    end_like_ctrl_c()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "parameters.yaml")
        if params:
            parameters_in(params, namespace)
            copy.write_text(moved_under(params, own), "utf-8")
        namespace = f"{own}/{namespace.strip('/')}".rstrip("/")
        given = {"namespace": namespace, "data_folder": folder, "fleet": fleet, "record": record}
        given |= {"params": params and copy, "watch_exports": "false"}
        processes = read_launch("studio.launch.xml", {name: str(value) for name, value in given.items() if value})
        with launched(processes, lines.append) as graph, connect(namespace) as studio:

            def broken() -> bool:
                return graph.ended.is_set() or any(line.startswith("[launch]") for line in list(lines))

            if not studio.wait(lambda: studio.studio_ready() or broken(), STARTUP) or broken():
                causes = [line for line in list(lines) if "] bodyform: " in line or "Error" in line]
                cause = causes[-1] if causes else "Run `bodyform launch studio.launch.xml` to see why."
                raise Refusal("node_failed", f"The studio does not start. {cause.replace(str(copy), str(params))}")
            yield studio
