"""The core's values as messages, and back."""

import hashlib
import math
from array import array
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.node import Node
from std_msgs.msg import Header

from bodyform.files.refusal import Refusal
from bodyform.measure.result import Measurement, Measurements
from bodyform_msgs import msg

if TYPE_CHECKING:
    from bodyform.mannequin.interpolate import Shape

FRAME = "studio"  # the one frame of everything that we publish: x forward, y left, z up, the floor at 0
SIMULATED_FRAME = "simulated_booth"  # marks a scan of no real person, which clustering leaves out
SCALED_FRAME = "metres"  # marks a scan that has been brought to metres, whatever unit the booth's have


def fitting_id(header: Header) -> str:
    """The id of the fitting that a scan with this stamp and frame starts."""
    return hashlib.sha256(f"{header.stamp.sec}.{header.stamp.nanosec} {header.frame_id}".encode()).hexdigest()[:16]


def now(node: Node) -> Time:
    return node.get_clock().now().to_msg()


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def flat(points: np.ndarray) -> array:
    """Points (n, 3) for a float32[] field, which checks any other kind of sequence number by number."""
    return array("f", np.asarray(points, np.float32).tobytes())


def points(xyz: array) -> np.ndarray:
    """The points (n, 3) in a float32[] field."""
    return np.asarray(xyz).reshape(-1, 3)


def to_values(values: Mapping[str, float]) -> list[msg.Value]:
    return [msg.Value(name=name, value=float(value)) for name, value in values.items()]


def from_values(values: Iterable[msg.Value]) -> dict[str, float]:
    return {value.name: value.value for value in values}


def to_measurements(measurements: Measurements, *, tapes: bool = False) -> list[msg.Measurement]:
    known = [
        msg.Measurement(
            name=name,
            standing=m.standing,
            value=float(m.value),
            uncertainty=float(m.uncertainty),
            level=math.nan if m.level is None else float(m.level),
            reason=m.reason,
            tapes=[msg.Tape(xyz=flat(tape)) for tape in m.tapes if tapes],
        )
        for name, m in measurements.values.items()
    ]
    return known + [
        msg.Measurement(name=name, standing=msg.Measurement.OMITTED, value=math.nan, level=math.nan, reason=reason)
        for name, reason in measurements.omitted.items()
    ]


def from_measurements(values: Iterable[Any]) -> Measurements:
    known, omitted = {}, {}
    for m in values:
        if m.standing == msg.Measurement.OMITTED:
            omitted[m.name] = m.reason
        else:
            level = None if math.isnan(m.level) else m.level
            tapes = tuple(points(tape.xyz) for tape in m.tapes)
            known[m.name] = Measurement(m.value, m.uncertainty, m.standing, level, tapes, m.reason)
    return Measurements(known, omitted)


def to_shape(shape: "Shape", order: msg.Order) -> msg.Shape:
    return msg.Shape(
        order=order,
        mannequin=shape.mannequin,
        positions=shape.positions.tolist(),
        target=to_values(shape.target),
        predicted=to_values(shape.predicted),
        out_of_reach=to_values(shape.out_of_reach),
        note=shape.note,
    )


def measured(node: Node, header: Header, **fields: Any) -> msg.Measurements:
    """A message for `measurements`, about the scan with this header."""
    return msg.Measurements(id=fitting_id(header), scanned=header.stamp, measured=now(node), **fields)


def refused_scan(node: Node, header: Header, refusal: Refusal) -> msg.Measurements:
    """Published on `measurements`, this ends the scan's fitting with the refusal."""
    return measured(node, header, code=refusal.code, message=refusal.message)
