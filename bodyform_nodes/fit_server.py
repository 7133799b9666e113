"""The studio's `fit` action. A goal waits without a thread, and is executed only to hand over its result."""

import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from bodyform.files.refusal import Refusal
from bodyform.measure.person import GENDERS
from bodyform.measure.statistics import complete, typed
from bodyform.studio.amend import amended
from bodyform.studio.desk import BEFORE_ITS_TURN, CORRECTING, Job
from bodyform_msgs.action import Fit
from bodyform_msgs.msg import Avatar, Fitting, Measurements
from bodyform_nodes import messages, qos
from bodyform_nodes.case import Case
from bodyform_nodes.outcomes import Outcomes
from bodyform_nodes.parameters import declare

Goal = Fit.Goal
SOURCES = {Goal.TYPED: Fitting.TYPED, Goal.RECALL: Fitting.RECALLED, Goal.AMEND: Fitting.AMENDED}
# What a goal of each source may fill in.
FILLED = {
    Goal.NEXT: set(),
    Goal.SCAN: {"scan"},
    Goal.TYPED: {"typed"},
    Goal.RECALL: {"typed"},
    Goal.AMEND: {"typed", "amends"},
}
LONGEST_CUSTOMER = 200  # characters
MOST = {"age": 130, "weight": 700, "wait": 3600, "corrections": 10}
REPLACED = Refusal("replaced", "A newer claim on the next scan has taken this one's place.")


class FitServer:
    """A goal's cloud goes out on `scan`, and its values on `measurements`, so that every fitting takes one road."""

    def __init__(self, node: Node, outcomes: Outcomes) -> None:
        self._node, self._outcomes = node, outcomes
        self._wait = declare(node, "claim_wait", 120.0, "Seconds that a claim waits for a scan.", (0.1, MOST["wait"]))
        self._scans = node.create_publisher(PointCloud2, "scan", qos.EVENTS)
        self.measurements = node.create_publisher(Measurements, "measurements", qos.EVENTS)
        self._avatars = node.create_publisher(Avatar, "avatar", qos.EVENTS)

    def serve(self, step: Callable[[Callable[[Any], None]], Callable[[Any], None]]) -> None:
        self._server = ActionServer(
            self._node,
            Fit,
            "fit",
            lambda _: Fit.Result(),
            handle_accepted_callback=step(self._take_goal),
            cancel_callback=self._may_cancel,
            callback_group=ReentrantCallbackGroup(),
            result_timeout=60,
        )

    def give_body(self, job: Job[Case]) -> None:
        """For a fitting with no scan, once its gender is known: make its 3D body, and infer what it lacks."""
        from bodyform.body.model import load_model  # with SciPy, which a day of scans does not need in this node
        from bodyform.measure.typed import body_from_measurements

        case = job.work
        scanned = any(m.standing == "measured" for m in case.measurements.values.values())
        if case.asked.typed or not (scanned and case.body):
            case.body = tuple(body_from_measurements(case.measurements, case.fitting.gender).shape.tolist())
        if not case.measurements.omitted:
            case.measurements = complete(case.measurements, case.fitting.gender)
        vertices = messages.flat(load_model().surface(np.array(case.body)))
        self._avatars.publish(Avatar(id=job.id, scanned=case.order.scanned, vertices=vertices))

    def _take_goal(self, goal: Any) -> None:
        job = Job(Case(asked=goal.request, goal=goal, file=goal.request.file))
        try:
            match source := _source_of(goal.request):
                case Goal.NEXT:
                    self._claim(job)
                case Goal.SCAN:
                    self._send_scan(job)
                case _:
                    self._send_values(job, source)
        except Refusal as refusal:
            self._outcomes.end(job, refusal)

    def _claim(self, job: Job[Case]) -> None:
        if replaced := self._outcomes.desk.claim(job, job.work.asked.wait or self._wait):
            self._outcomes.end(replaced, REPLACED)
        self._outcomes.tell(job)

    def _send_scan(self, job: Job[Case]) -> None:
        asked = job.work.asked
        cloud, asked.scan = asked.scan, PointCloud2()  # the goal is kept until its result expires
        if not cloud.header.stamp.sec:
            cloud.header.stamp = messages.now(self._node)
        if self._outcomes.open(job, messages.fitting_id(cloud.header), cloud.header.stamp, cloud_seen=False):
            self._scans.publish(cloud)

    def _send_values(self, job: Job[Case], source: str) -> None:
        case, records = job.work, self._outcomes.archive.records
        case.fitting.source = SOURCES[source]
        if source != Goal.TYPED:
            earlier = (
                records.recall(case.asked.customer) if source == Goal.RECALL else records.current(case.asked.amends)
            )
            if earlier is None:
                raise Refusal("unknown_fitting", f"The records hold no fitting {case.asked.amends!r}. Check the id.")
            case.carry_on(earlier)
            case.asked.amends = case.asked.amends and earlier.id
        given = messages.from_values(case.asked.typed)
        if source == Goal.TYPED and given and case.asked.weight:
            given.setdefault("weight", case.asked.weight)
        values = messages.to_measurements(amended(case.measurements, given))
        header = Header(stamp=messages.now(self._node), frame_id=uuid.uuid4().hex)
        if self._outcomes.open(job, messages.fitting_id(header), header.stamp, cloud_seen=True):
            self.measurements.publish(messages.measured(self._node, header, values=values, shape=case.body))

    def _may_cancel(self, goal: Any) -> CancelResponse:
        """Not once the order is out: `stop` is what halts a mannequin."""
        with self._outcomes.lock:
            stage = next((job.stage for job in self._outcomes.desk.jobs if job.work.goal is goal), "")
        return CancelResponse.ACCEPT if stage in (*BEFORE_ITS_TURN, CORRECTING) else CancelResponse.REJECT


def _source_of(goal: Fit.Goal) -> str:
    """The source of a goal that is sound. Any other goal is refused."""
    if goal.gender not in ("", *GENDERS):
        raise Refusal("bad_gender", f"The gender is {goal.gender!r}. Give female or male, or none.")
    if len(goal.customer) > LONGEST_CUSTOMER:
        raise Refusal("bad_goal", f"The customer's reference is over {LONGEST_CUSTOMER} characters. Shorten it.")
    for name, most in MOST.items():
        if not 0 <= getattr(goal, name) <= most:
            raise Refusal("bad_goal", f"The goal's {name} is {getattr(goal, name):g}. Keep it from 0 to {most}.")
    if goal.weight:
        typed({"weight": goal.weight})
    filled = {
        name for name, value in (("scan", goal.scan.fields), ("typed", goal.typed), ("amends", goal.amends)) if value
    }
    source = goal.source or (Goal.SCAN if "scan" in filled else Goal.AMEND if "amends" in filled else Goal.TYPED)
    if source not in FILLED:
        raise Refusal("bad_goal", f"The goal's source is {source!r}. Give one of {', '.join(FILLED)}.")
    if extra := filled - FILLED[source]:
        raise Refusal("bad_goal", f"A goal whose source is {source!r} takes no `{min(extra)}`. Leave that empty.")
    return str(source)
