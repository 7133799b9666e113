"""The `studio` node: it lets each scan go ahead in its turn, and follows it until the mannequin has arrived."""

import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from bodyform.files.refusal import Refusal
from bodyform.studio import desk
from bodyform.studio.desk import Job
from bodyform_msgs import msg
from bodyform_msgs.srv import TapeCover
from bodyform_nodes import messages, parameters, qos
from bodyform_nodes.calibrator import CalibrateServer
from bodyform_nodes.case import Case
from bodyform_nodes.fit_server import FitServer
from bodyform_nodes.outcomes import Outcomes
from bodyform_nodes.photographer import PhotoShootServer
from bodyform_nodes.readiness import Readiness
from bodyform_nodes.running import run

STARTING_TICK_NS = 2 * 10**7  # between looks at the other stages
TICK_NS, IDLE_TICK_NS = 10**8, 10**11  # and at deadlines and cancelled goals
TAPING_TRIES = 4
CANCELLED = Refusal(msg.Fitting.CANCELLED, "The fitting was cancelled.")


class Studio(Node):
    threads = 6  # a calibration, a shoot and an arrival each keep one

    def __init__(self) -> None:
        super().__init__("studio")
        self._fleet = parameters.fleet(self)
        self._outcomes = Outcomes(self, simulated=all(map(self._fleet.simulated, self._fleet.mannequins)))
        self._desk, self._fit = self._outcomes.desk, FitServer(self, self._outcomes)
        self._calibrator, self._photographer = CalibrateServer(self, self._fleet), PhotoShootServer(self, self._fleet)
        self._readiness, self._ready, self._ended = Readiness(self, self._fleet), False, False
        self._unclaimed = msg.Measurements()  # a quick refusal can overtake its cloud, whose id may have ended before
        self._orders = self.create_publisher(msg.Order, "order", qos.EVENTS)
        self._unmeasured = self.create_publisher(PointCloud2, "unmeasured", qos.EVENTS)
        self._taping = self.create_client(TapeCover, "tape_cover")
        self._ticker = self.create_timer(STARTING_TICK_NS / 1e9, self._step(lambda: None))
        self._hear(msg.Measurements, "measurements", self._take_measurements)
        self._hear(msg.WaitingScans, "waiting_scans", lambda waiting: self._desk.expect(waiting.ids), qos.LATCHED)
        self._hear(msg.Order, "unpaired", self._take_reminder)
        self._hear(msg.Classification, "classification", partial(self._take_answer, desk.CLASSIFYING))
        self._hear(msg.Shape, "shape", partial(self._take_answer, desk.SHAPING))
        for name in self._fleet.mannequins:
            self._hear(msg.MoveOutcome, f"mannequins/{name}/outcome", partial(self._take_answer, desk.MOVING))
            self._hear(msg.MannequinState, f"mannequins/{name}/state", self._take_state, qos.LATCHED)
        qos.keep_room_for_a_cloud()

    def destroy_node(self) -> None:
        with self._outcomes.lock:
            self._ended = True
            for job in self._desk.jobs:
                job.work.goal = None  # nothing would execute it now, and its client sees the server go
                self._outcomes.end(job, desk.INTERRUPTED)
        qos.flush(self._outcomes.fittings)
        super().destroy_node()

    def _hear(self, kind: type, topic: str, take: Callable[[Any], None], profile: Any = qos.EVENTS) -> None:
        self.create_subscription(kind, topic, self._step(take), profile)

    def _step(self, take: Callable[..., None]) -> Callable[..., None]:
        """A callback that has the desk to itself, and then does whatever has become due."""

        def step(*arguments: Any) -> None:
            with self._outcomes.lock:
                if not self._ended:
                    take(*arguments)
                    self._do_what_is_due()

        return step

    def _do_what_is_due(self) -> None:
        if not self._ready:
            if not self._readiness.ready():
                return
            self._ready = True
            self._desk.renew()
            # rclpy adds the message's info only for a callback that needs two arguments.
            take = cast(Any, lambda cloud, info: self._step(self._take_scan)(cloud, info))
            self.create_subscription(PointCloud2, "scan", take, qos.EVENTS, raw=True)
            self._fit.serve(self._step)
            self.get_logger().info("Ready for a scan.")
        for job in self._desk.jobs:
            if job.stage in desk.BEFORE_ITS_TURN and job.work.cancelled():
                self._outcomes.end(job, CANCELLED)
        for job in self._desk.to_ask_again(self._readiness.listeners):
            if job.work.measured:
                self._fit.measurements.publish(job.work.measured)
                self._orders.publish(job.work.order)
            elif job.work.cloud:
                self._unmeasured.publish(job.work.cloud)
        for job, refusal in self._desk.overdue():
            self._outcomes.end(job, refusal)
        if turn := self._desk.release():
            self._orders.publish(turn.work.order)
            self._outcomes.tell(turn)
        # Never cancelled: rclpy raises if another thread has found a timer ready by then.
        if (period := TICK_NS if self._desk.jobs else IDLE_TICK_NS) != self._ticker.timer_period_ns:
            self._ticker.timer_period_ns = period
            self._ticker.reset()

    def _take_scan(self, serialised: bytes, info: dict[str, Any]) -> None:
        header = deserialize_message(serialised, Header)  # a cloud starts with one, and its points stay unread
        id = messages.fitting_id(header)
        opened = self._desk.counted(id) or self._outcomes.open(
            self._desk.next_job(id), id, header.stamp, cloud_seen=True
        )
        if opened and (job := self._desk.get(id)):
            job.work.made_up = header.frame_id == messages.SIMULATED_FRAME
            job.work.cloud = serialised if job.stage == desk.MEASURING else b""
            self._outcomes.archive.keep_scan(id, job.work, serialised)
            early, self._unclaimed = self._unclaimed, msg.Measurements()
            if early.id == id and messages.seconds(early.measured) > info["source_timestamp"] * 1e-9:
                self._take_measurements(early)

    def _take_measurements(self, message: msg.Measurements) -> None:
        if not self._desk.knows(message.id):
            self._outcomes.open(self._desk.next_job(message.id), message.id, message.scanned, cloud_seen=False)
        if job := self._desk.get(message.id, desk.MEASURING):
            job.work.take_measurements(message)
            self._outcomes.advance(job, desk.QUEUED)
            if message.code:
                self._outcomes.end(job, Refusal(message.code, message.message))
        elif message.code:
            self._unclaimed = message
        elif not self._desk.get(message.id):
            self._orders.publish(msg.Order(id=message.id, scanned=message.scanned, measured=message.measured))

    def _take_reminder(self, half: msg.Order) -> None:
        """The classifier has an order without its measurements if `go_ahead` is set, and otherwise the reverse."""
        if job := self._desk.get(half.id):
            if job.stage == desk.CLASSIFYING and half.measured == job.work.order.measured:
                if half.go_ahead:
                    self._fit.measurements.publish(job.work.measured)
                else:
                    self._orders.publish(job.work.order)
        elif not half.go_ahead:
            self._outcomes.adopt_if_missed(half.id, half.scanned)
            self._orders.publish(half)

    def _take_state(self, state: msg.MannequinState) -> None:
        self._readiness.take_state(state)
        if state.status == state.MOVING and (job := self._desk.get(state.shape_id, desk.MOVING)):
            self._desk.advance(job, desk.MOVING)

    def _take_answer(self, stage: str, answer: Any) -> None:
        job = self._desk.get(answer.id if stage == desk.MOVING else answer.order.id, *desk.IN_ITS_TURN)
        if not job or not job.work.take_answer(stage, answer):
            return
        try:
            self._outcomes.advance(job, job.work.stage())
        except Refusal as refusal:
            self._outcomes.end(job, refusal)
            return
        if job.stage == desk.ARRIVED and self.executor:
            self.executor.create_task(self._after_arrival, job)

    def _after_arrival(self, job: Job[Case]) -> None:
        """The work that takes time, on a thread of its own. No other callback touches a job that has arrived."""
        case, failure = job.work, None
        try:
            if case.fitting.source != msg.Fitting.SCAN:
                self._fit.give_body(job)
            if rounds := case.asked.corrections:
                self._step(self._outcomes.advance)(job, desk.CORRECTING)
                case.take_correction(self._calibrator.correct(case.fitting, case.order, rounds, case.cancelled))
            if self._fleet.simulated(case.fitting.mannequin):
                case.fitting.achieved = self._taped(case.fitting.mannequin)
        except Refusal as refusal:
            failure = refusal
        self._step(self._outcomes.end)(job, failure)

    def _taped(self, mannequin: str) -> list[msg.Value]:
        """A simulated cover's true measurements. A simulator that has just restarted may miss the first request."""
        for _ in range(TAPING_TRIES):
            answered, asked = threading.Event(), self._taping.call_async(TapeCover.Request(mannequin=mannequin))
            asked.add_done_callback(lambda _, answered=answered: answered.set())
            if answered.wait(self._outcomes.limits.deadline / TAPING_TRIES):
                return messages.to_values(dict(zip(asked.result().names, asked.result().values, strict=True)))
            self._taping.remove_pending_request(asked)
        return []


def main() -> None:
    run(Studio)
    os._exit(0)  # a calibration or shoot resumes from its files, and unwinding it now would only print errors
