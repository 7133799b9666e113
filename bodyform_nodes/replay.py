"""Playing a bag into a simulated studio: each scan in its turn, with what the operator said of it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader
from sensor_msgs.msg import PointCloud2

from bodyform.files.refusal import Refusal
from bodyform.studio.bag_files import CLOUD, clouds_in, open_bag, scan_topic
from bodyform_msgs.action import Fit
from bodyform_msgs.msg import Fitting, Measurement, Value
from bodyform_msgs.srv import FleetState
from bodyform_nodes import messages
from bodyform_nodes.client import Client

FITTING = "bodyform_msgs/msg/Fitting"


def recorded_fittings(bag: Reader) -> dict[str, list[Fitting | None]]:
    """The outcomes in a bag, by id, in the order of their scans. An id has several where a scanner repeated a stamp.

    None stands for a scan that was refused as a repeat, which is reported before the scan that it repeats.
    """
    found: dict[str, list[Fitting | None]] = {}
    repeats: Counter[str] = Counter()
    if connections := [c for c in bag.connections if c.msgtype == FITTING]:
        for _, _, data in bag.messages(connections):
            if (fitting := _decoded(bag, data, Fitting)).code == Fitting.REPEATED_SCAN:
                repeats[fitting.id] += 1
            else:
                found.setdefault(fitting.id, []).extend([fitting, *[None] * repeats.pop(fitting.id, 0)])
    return found


def replay(studio: Client, path: Path, topic: str = "") -> Iterator[tuple[Fitting | None, Fitting]]:
    """For each scan, and each fitting that was made without one: the bag's outcome if it has one, and the new.

    Each is a `fit` goal that waits for the last one's outcome, so none is lost to discovery or to a full queue.
    """
    with open_bag(path) as bag:
        recorded = recorded_fittings(bag)
        scans = scan_topic(bag, topic) if clouds_in(bag) or not recorded else None
        if not all(state.simulated for state in studio.call(FleetState, "fleet_state").mannequins):
            raise Refusal(
                "real_ports", "This studio has real mannequins, which no bag may move. Play it with replay.launch.xml."
            )
        new_ids: dict[str, str] = {}
        wanted = [c for c in bag.connections if c.msgtype == FITTING or (c.topic, c.msgtype) == (scans, CLOUD)]
        for connection, _, data in bag.messages(wanted):
            if connection.msgtype == CLOUD:
                goal = Fit.Goal(source=Fit.Goal.SCAN, scan=_decoded(bag, data, PointCloud2))
                outcomes = recorded.get(messages.fitting_id(goal.scan.header))
                before = outcomes.pop(0) if outcomes else None
            else:
                before = _decoded(bag, data, Fitting)
                if before.source == Fitting.SCAN or not before.values:
                    continue
                goal = _without_a_scan(before, new_ids)
            if before:
                goal.customer, goal.gender = before.customer, before.gender if before.gender_given else goal.gender
            after = studio.act(Fit, "fit", goal).fitting
            if before:
                new_ids[before.id] = after.id
            yield before, after


def _without_a_scan(fitting: Fitting, new_ids: dict[str, str]) -> Fit.Goal:
    """The goal that repeats a fitting. Where it rests on one from before the bag, its values are typed instead."""
    amending = fitting.amends in new_ids
    kept = (Measurement.TYPED,) if amending else (Measurement.TYPED, Measurement.MEASURED)
    typed = [Value(name=each.name, value=each.value) for each in fitting.values if each.standing in kept]
    if amending:
        return Fit.Goal(source=Fit.Goal.AMEND, amends=new_ids[fitting.amends], typed=typed)
    return Fit.Goal(
        source=Fit.Goal.TYPED, typed=typed, gender="" if fitting.source == Fitting.TYPED else fitting.gender
    )


def _decoded(bag: Reader, data: bytes, kind: type) -> Any:
    try:
        return deserialize_message(data, kind)
    except (RuntimeError, ValueError, MemoryError) as error:
        raise Refusal(
            "bad_bag", f"{bag.path} has a {kind.__name__} that is damaged or of another release. Record it again."
        ) from error


def outcome_line(fitting: Fitting) -> str:
    done = f"{fitting.gender}, {fitting.size}, on {fitting.mannequin}"
    return f"{fitting.id}: {done if fitting.done else fitting.message}"
