"""Kill each node in the middle of a fitting, as launched and with a process each, and check the studio's outcome.

python benchmarks/kills.py
"""

import itertools
import os
import signal
import sys
import time

import numpy as np
from graph import running
from rcl_interfaces.srv import ListParameters
from watched import MANNEQUINS, Watcher, person_scan, scratch_folder, wired_studio

from bodyform_msgs.msg import MannequinState, Measurements
from bodyform_nodes import endpoints, messages, qos

NODES = ("scanner", "measurer", "classifier", "interpolator", "actuator_driver", "studio", "visualizer")
TOPICS = ("scan", "order", "classification", "shape", "mannequins/male_large/command")
# Frozen before the scan comes, and killed once it is measured or sent; or killed while the mannequin moves.
MOMENTS = ("before its turn", "during the move")


class Killer:
    def __init__(self, watcher, line=None):
        self.watcher, self.studio, self.line = watcher, watcher.studio, line
        self.measured = self.studio.listen(Measurements, "measurements")
        self.states = [
            self.studio.listen(MannequinState, f"mannequins/{name}/state", qos.LATCHED) for name in MANNEQUINS
        ]
        self.seeds = itertools.count()

    def kill(self, node, moment):
        """The fitting's outcome, the seconds from the kill until it came, and a sentence for each fault."""
        watcher, before, commands = self.watcher, self._positions(), len(self.watcher.commanded())
        if moment == MOMENTS[0]:
            os.kill(self.studio.pid(node), signal.SIGSTOP)
        id = watcher.send(person_scan(next(self.seeds)))
        if moment == MOMENTS[1]:
            assert self.studio.wait(lambda: self._moving(id) or watcher.outcomes(id))
        elif self.studio.pid(node) != self.studio.pid("measurer"):
            assert self.studio.wait(lambda: any(each.id == id for each in self.measured))
        killed = time.monotonic()
        self.restart(node)
        fitting = watcher.outcome(id)
        seconds = max(0.0, watcher.heard_at[id] - killed)

        asked = watcher.commanded(id)
        moved = [name for name, now in self._positions().items() if not np.allclose(now, before[name], atol=1e-4)]
        following = watcher.outcome(watcher.send(person_scan(next(self.seeds))))
        record, heard = watcher.records.get(id), len(watcher.commanded()) - commands
        checks = {
            "it has several outcomes": len(watcher.outcomes(id)) == 1,
            "its record is missing, or says otherwise": record.code == fitting.code if record else not fitting.done,
            f"it and the next had {heard} commands": heard == len(asked) + 1 <= 2,
            f"{moved} moved unasked": set(moved) <= set(asked),
            f"the next fitting failed: {following.message}": following.done,
        }
        return fitting, seconds, [fault for fault, held in checks.items() if not held]

    def restart(self, *nodes):
        """Kill the nodes' processes, and wait until every node that was in them is back."""
        doomed = set(map(self.studio.pid, nodes))
        nodes = [node for node in (*NODES, "simulator") if self.studio.pid(node) in doomed]
        listeners, self._killed = {node: self._endpoints(node) for node in nodes}, time.time()
        for node in {self.studio.pid(node): node for node in nodes}.values():
            self.studio.kill(node)
        assert self.studio.wait(lambda: all(self._is_back(*each) for each in listeners.items())), self.studio.log()
        if "interpolator" in nodes:
            self._be_known_to("interpolator")

    def _be_known_to(self, node):
        """Endpoints are announced in order, so a node that answers a new client knows all our older listeners."""
        client = self.studio.node.create_client(ListParameters, f"{node}/list_parameters")
        assert self.studio.wait(client.service_is_ready)
        # The killed node's service stays listed for a while, so the first requests can go unheard.
        assert any(self.studio.wait(client.call_async(ListParameters.Request()).done, 2) for _ in range(30))
        self.studio.node.destroy_client(client)

    def _positions(self):
        return {name: self.line.positions(name) for name in MANNEQUINS} if self.line else {}

    def _moving(self, id):
        return any(states and states[-1].shape_id == id for states in self.states)

    def _endpoints(self, node):
        """The node's subscriptions, by topic. Those of a killed process stay listed for some seconds."""
        return {(topic, id) for topic in TOPICS for id in endpoints.listeners(self.studio.node, topic, of=node)}

    def _is_back(self, node, before):
        latest = [states[-1] for states in self.states if states]
        resets = node == "actuator_driver" or (node == "simulator" and any(state.simulated for state in latest))
        since = self._killed if resets else 0
        holding = [state for state in latest if state.status == state.HOLDING and messages.seconds(state.stamp) > since]
        renewed = {topic for topic, _ in self._endpoints(node) - before}
        return len(holding) == len(MANNEQUINS) and renewed >= {topic for topic, _ in before}


def main():
    failed = False

    def report(killer, node):
        nonlocal failed
        for moment in MOMENTS:
            fitting, seconds, faults = killer.kill(node, moment)
            print(f"{node:16} {moment:16} {fitting.code or 'done':12} after {seconds:4.1f} s  {'; '.join(faults)}")
            failed |= bool(faults)

    for apart in (False, True):
        print("A process each" if apart else "As launched")
        with scratch_folder() as folder, wired_studio(folder, apart) as (watcher, line):
            killer = Killer(watcher, line)
            for node in NODES:
                report(killer, node)
        with scratch_folder() as folder, running(folder, apart=apart) as studio:
            report(Killer(Watcher(studio)), "simulator")
    return failed


if __name__ == "__main__":
    sys.exit(main())
