"""The `visualizer` node: the latest fitting and every mannequin, as markers. It draws only while someone looks."""

from collections import deque
from dataclasses import replace
from functools import cached_property, partial
from operator import is_
from typing import Any

from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from bodyform_msgs import msg
from bodyform_nodes import markers, messages, operator_view, parameters, qos
from bodyform_nodes.operator_view import Shown
from bodyform_nodes.running import run

FRAME_TIME = 0.2  # seconds
NOTHING = Shown()


class Visualizer(Node):
    """Measuring runs ahead of the queue, so what is heard is kept by id until its fitting has been shown."""

    def __init__(self) -> None:
        super().__init__("visualizer")
        self._names = list(parameters.fleet(self).mannequins)
        self._heard: dict[str, Shown] = {}
        self._ended: deque[str] = deque(maxlen=qos.LONGEST_QUEUE)
        self._id = self._drawn_id = ""
        self._latest: dict[tuple[str, str], Any] = {}
        self._drawn: dict[int, tuple[tuple[Any, ...], list[Marker]]] = {}
        self._sent_whole = True

        self._markers = self.create_publisher(MarkerArray, "markers", qos.LATCHED)
        self.create_subscription(msg.Measurements, "measurements", self._on_measurements, qos.EVENTS)
        self.create_subscription(msg.Avatar, "avatar", self._on_avatar, qos.EVENTS)
        for kind, topic in ((msg.Classification, "classification"), (msg.Shape, "shape")):
            self.create_subscription(kind, topic, partial(self._on_stage, topic), qos.EVENTS)
        self.create_subscription(msg.Fitting, "fitting", self._on_fitting, qos.FITTINGS)
        self.create_timer(FRAME_TIME, self._draw)

    @cached_property
    def _mannequins(self) -> list[str]:
        """Their topics are latched, so a studio that nobody watches need not hear the covers."""
        for name in self._names:
            for kind, topic in ((msg.Cover, "cover"), (msg.MannequinState, "state")):
                keep = partial(self._keep, (name, topic))
                self.create_subscription(kind, f"mannequins/{name}/{topic}", keep, qos.LATCHED)
        return self._names

    def _keep(self, key: tuple[str, str], message: Any) -> None:
        self._latest[key] = message

    def _on_measurements(self, heard: msg.Measurements) -> None:
        under_way = self._id not in self._ended and self._heard.get(self._id, NOTHING).classification
        self._note(heard.id, show=not under_way, measurements=messages.from_measurements(heard.values))

    def _on_avatar(self, avatar: msg.Avatar) -> None:
        self._note(avatar.id, avatar=avatar)

    def _on_stage(self, stage: str, heard: Any) -> None:
        self._note(heard.order.id, show=True, customer=heard.order.customer, **{stage: heard})

    def _on_fitting(self, fitting: msg.Fitting) -> None:
        known = self._heard.get(fitting.id, NOTHING).measurements  # which has the tapes
        measurements = known if known.values else messages.from_measurements(fitting.values)
        self._note(fitting.id, show=True, fitting=fitting, customer=fitting.customer, measurements=measurements)
        self._ended.append(fitting.id)

    def _note(self, fitting_id: str, show: bool = False, **parts: Any) -> None:
        """A message that comes after its fitting has ended never brings that customer back."""
        if show and (fitting_id not in self._ended or "fitting" in parts):
            self._id = fitting_id
        self._heard[fitting_id] = replace(self._heard.get(fitting_id, NOTHING), **parts)
        waiting = [each for each in self._heard if each not in self._ended][-qos.LONGEST_QUEUE :]
        self._heard = {each: shown for each, shown in self._heard.items() if each in waiting or each == self._id}

    def _parts(self) -> list[tuple[Any, ...]]:
        """Each function of the view, and its arguments."""
        shown = self._heard.get(self._id, NOTHING)
        parts: list[tuple[Any, ...]] = [
            (operator_view.body, shown.avatar),
            (operator_view.tapes, shown.measurements),
            (operator_view.outcome, None if shown is NOTHING else shown),
        ]
        for place, name in enumerate(self._mannequins):
            cover, state = self._latest.get((name, "cover")), self._latest.get((name, "state"))
            parts.append((operator_view.mannequin, name, place, cover, state, name == shown.mannequin))
        return parts

    def _draw(self) -> None:
        """Send what changed, and once nothing does, everything: that is what a viewer who joins later receives."""
        if not self._markers.get_subscription_count():
            if self._drawn:
                self._drawn = {}
                self._markers.publish(MarkerArray(markers=[markers.clear()]))
            return
        whole, changed = not self._drawn or self._id != self._drawn_id, []
        for index, part in enumerate(self._parts()):
            before, old = self._drawn.get(index, ((None,), []))
            if not all(map(is_, part, before)):
                new = part[0](*part[1:])
                self._drawn[index] = part, new
                whole |= len(new) < len(old)
                changed += new
        if whole or not (changed or self._sent_whole):
            everything = [marker for _, drawn in self._drawn.values() for marker in drawn]
            self._markers.publish(MarkerArray(markers=[markers.clear(), *everything]))
        elif changed:
            self._markers.publish(MarkerArray(markers=changed))
        self._drawn_id, self._sent_whole = self._id, whole or not changed


def main() -> None:
    run(Visualizer)
