"""The `classifier` node: a person's gender and size, once the studio's order has said what the operator knows."""

import time
from dataclasses import dataclass

import numpy as np
from rclpy.node import Node

from bodyform.body.model import gender_shapes
from bodyform.classify.classifier import classify, load_classifier
from bodyform.classify.methods import METHODS
from bodyform.files.refusal import Refusal
from bodyform.measure.statistics import typed
from bodyform_msgs.msg import Classification, Measurements, Order
from bodyform_nodes import messages, qos
from bodyform_nodes.parameters import declare, declare_path
from bodyform_nodes.running import run

REMINDER = 1.0  # seconds between reminders to the studio
LONGEST_WAIT = 5.0  # seconds that an order waits for its measurements


@dataclass
class _Pair:
    """Measurements and their order, which may come either way round."""

    since: float
    measurements: Measurements | None = None
    order: Order | None = None


class Classifier(Node):
    def __init__(self) -> None:
        super().__init__("classifier")
        self._method = declare(self, "method", "svm", "The classifier.", choices=list(METHODS))
        self._model = load_classifier(declare_path(self, "model", "From `bodyform train`. Empty: the shipped model."))
        average = typed({"stature": 1.7}), None, self._method, self._model, gender_shapes()[0][0]
        classify(*average)  # so that the first fitting is as quick as the rest
        self._pairs: dict[tuple[str, int, int], _Pair] = {}
        self._classifications = self.create_publisher(Classification, "classification", qos.EVENTS)
        self._reminders = self.create_publisher(Order, "unpaired", qos.EVENTS)
        self.create_subscription(Measurements, "measurements", self._take_measurements, qos.EVENTS)
        self.create_subscription(Order, "order", self._take_order, qos.EVENTS)
        self.create_timer(REMINDER, self._remind)

    def _take_measurements(self, measurements: Measurements) -> None:
        if not measurements.code:
            pair = self._pair(measurements)
            if pair.measurements is None:
                pair.measurements = measurements
                self._classify(pair)

    def _take_order(self, order: Order) -> None:
        pair = self._pair(order)
        if pair.order is None or (order.go_ahead and order == pair.order):  # or the studio asks again
            pair.order = order
            self._classify(pair)

    def _pair(self, message: Measurements | Order) -> _Pair:
        if len(self._pairs) > 2 * qos.LONGEST_QUEUE:
            del self._pairs[next(iter(self._pairs))]
        key = message.id, message.measured.sec, message.measured.nanosec
        return self._pairs.setdefault(key, _Pair(time.monotonic()))

    def _classify(self, pair: _Pair) -> None:
        if not (pair.measurements and pair.order and pair.order.go_ahead):
            return
        measurements = messages.from_measurements(pair.measurements.values)
        result = Classification(order=pair.order, values=messages.to_measurements(measurements))
        try:
            shape = np.asarray(pair.measurements.shape) if pair.measurements.shape else None
            found = classify(measurements, pair.order.gender or None, self._method, self._model, shape)
            result.gender, result.size, result.confidence = found.gender, found.size, found.confidence
        except Refusal as refusal:
            result.code, result.message = refusal.code, refusal.message
        self._classifications.publish(result)

    def _remind(self) -> None:
        """Forget what is done with, and name each half that lacks the other: a restart may have lost it."""
        for key, pair in list(self._pairs.items()):
            age, waiting = time.monotonic() - pair.since, pair.measurements
            if age < REMINDER / 2:
                continue
            if waiting and not pair.order:
                self._reminders.publish(Order(id=waiting.id, scanned=waiting.scanned, measured=waiting.measured))
            elif pair.order and pair.order.go_ahead and not waiting and age < LONGEST_WAIT:
                self._reminders.publish(pair.order)
            else:
                del self._pairs[key]


def main() -> None:
    run(Classifier)
