"""The `interpolator` node: which mannequin takes a person's shape, and at what actuator positions."""

import time
from contextlib import suppress

from rclpy.node import Node

from bodyform.files.refusal import Refusal
from bodyform.mannequin.choose import shape_for
from bodyform.mannequin.interpolate import METHODS
from bodyform.mannequin.store import Dictionaries
from bodyform.measure.statistics import typed
from bodyform_msgs.msg import Classification, MannequinCommand, MannequinState, Shape
from bodyform_nodes import endpoints, messages, parameters, qos
from bodyform_nodes.running import run

PROCESS_ID = 12  # the bytes with which the ids of one process's DDS endpoints begin


class Interpolator(Node):
    def __init__(self) -> None:
        super().__init__("interpolator")
        self._method = parameters.declare(self, "method", "learnt", "The interpolation.", choices=list(METHODS))
        self._fleet = parameters.fleet(self)
        self._dictionaries = Dictionaries(self._fleet)
        self._warm_up()
        self._positions: dict[str, list[float]] = {}
        self._commands, self._last = {}, Shape()
        for name in self._fleet.mannequins:
            self._commands[name] = self.create_publisher(MannequinCommand, f"mannequins/{name}/command", qos.EVENTS)
            self.create_subscription(MannequinState, f"mannequins/{name}/state", self._take_state, qos.LATCHED)
        self._shapes = self.create_publisher(Shape, "shape", qos.EVENTS)
        self.create_subscription(Classification, "classification", self._interpolate, qos.EVENTS)
        self._alone_at = time.monotonic() + qos.PEER_WAIT

    def _warm_up(self) -> None:
        """Read and learn every dictionary now, so that the first fitting is as quick as the rest."""
        for mannequin in self._fleet.mannequins.values():
            with suppress(Refusal):  # a fitting that needs a missing dictionary says so
                person = typed({"stature": 1.7})
                shape_for(self._fleet, self._dictionaries, person, mannequin.gender, mannequin.size, self._method)

    def _take_state(self, state: MannequinState) -> None:
        self._positions[state.mannequin] = list(state.commanded)

    def _interpolate(self, person: Classification) -> None:
        if person.code:
            return
        if person.order == self._last.order:  # the studio missed the answer, but the command must not go out twice
            self._shapes.publish(self._last)
            return
        order, measurements = person.order, messages.from_measurements(person.values)
        starts = {name: positions for name, positions in self._positions.items() if positions}
        try:
            shape = shape_for(
                self._fleet, self._dictionaries, measurements, person.gender, person.size, self._method, starts
            )
        except Refusal as refusal:
            self._shapes.publish(Shape(order=order, code=refusal.code, message=refusal.message))
            return
        self._last = result = messages.to_shape(shape, order)
        qos.wait_for(lambda: self._driver_hears(shape.mannequin), self._alone_at - time.monotonic())
        self._commands[shape.mannequin].publish(
            MannequinCommand(id=order.id, stamp=order.scanned, positions=result.positions, label=order.customer)
        )
        self._shapes.publish(result)

    def _driver_hears(self, name: str) -> bool:
        """A command is sent once, and a process that has just started may have found other listeners first."""
        listeners = endpoints.listeners(self, f"mannequins/{name}/command")
        drivers = endpoints.publishers(self, f"mannequins/{name}/state")
        hearing, driving = ({id[:PROCESS_ID] for id in ids} for ids in (listeners, drivers))
        return bool(hearing & driving) and self._commands[name].get_subscription_count() >= len(listeners)


def main() -> None:
    run(Interpolator)
