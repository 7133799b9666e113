"""The `studio` node's `photo_shoot` action."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import Image

from bodyform.files.folder import inside
from bodyform.files.refusal import Refusal
from bodyform.mannequin.fleet import Fleet
from bodyform.mannequin.interpolate import shape_on
from bodyform.mannequin.store import Dictionaries
from bodyform.studio.photos import Catalogue, catalogue_folder, photo_path
from bodyform_msgs.action import PhotoShoot
from bodyform_nodes import messages, parameters
from bodyform_nodes.client import DISCOVERY
from bodyform_nodes.goals import run_goal
from bodyform_nodes.reservation import Reservation

Feedback, Result = PhotoShoot.Feedback, PhotoShoot.Result


class PhotoShootServer:
    """One shoot at a time, which keeps one of the executor's threads."""

    def __init__(self, node: Node, fleet: Fleet) -> None:
        self._node, self._fleet, self._dictionaries = node, fleet, Dictionaries(fleet)
        self._data_folder = parameters.data_folder(node)
        self._settle = parameters.declare(
            node, "photo_settle", 0.2, "Seconds from a mannequin's arrival to its photo, for cloth to hang.", (0, 60)
        )
        self._shooting = threading.Lock()
        self._server = ActionServer(
            node,
            PhotoShoot,
            "photo_shoot",
            partial(run_goal, node, self._shoot_alone, Result, "shoot"),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def _shoot_alone(self, goal: Any) -> PhotoShoot.Result:
        if not self._shooting.acquire(blocking=False):
            raise Refusal("busy", "Another shoot is under way. Wait for it, or end it with Ctrl-C or `bodyform stop`.")
        try:
            return self._shoot(goal)
        finally:
            self._shooting.release()

    def _shoot(self, goal: Any) -> PhotoShoot.Result:
        from bodyform.studio import shoot  # with Pillow and Jinja, which most days do not need

        asked = goal.request
        goal.publish_feedback(Feedback(stage=Feedback.PLANNING))
        plan, left_out = self._plan(asked)
        folder = catalogue_folder(self._data_folder, asked.garment, asked.size)
        catalogue = shoot.begin(folder, plan, start_over=asked.start_over)
        waiting = shoot.still_to_take(folder, catalogue)

        def tell(stage: str, mannequin: str) -> None:
            total, left = len(catalogue.shots), sum(map(len, shoot.still_to_take(folder, catalogue).values()))
            goal.publish_feedback(Feedback(stage=stage, mannequin=mannequin, done=total - left, total=total))

        try:
            for name, shots in waiting.items():
                with Reservation(self._node, name, "shoot", lambda: goal.is_cancel_requested) as mannequin:
                    self._shoot_on(mannequin, name, catalogue, {i: photo_path(folder, i) for i in shots}, tell)
        finally:
            sheet = shoot.write_contact_sheet(folder, catalogue)
        parked = [
            f"{name} is parked: take the garment off, then run `bodyform park {name} --done`." for name in waiting
        ]
        return Result(
            message=" ".join([*left_out, *parked]),
            contact_sheet=str(sheet),
            photos=len(catalogue.shots),
            skipped=catalogue.skipped,
            covered=catalogue.covered,
        )

    def _plan(self, asked: PhotoShoot.Goal) -> tuple[Catalogue, list[str]]:
        """The plan, and a sentence on the rows that were left out, if any were."""
        from bodyform.measure.people import read_people
        from bodyform.measure.person import Person
        from bodyform.studio.shoot_plan import Request, plan_shoot

        columns = dict(pair.rpartition("=")[::2] for pair in asked.columns)
        rows = read_people(inside(self._data_folder, asked.population), columns)
        refused = [row for row in rows if isinstance(row, Refusal)]
        largest = messages.from_values(asked.largest)
        request = Request(asked.garment, asked.size, asked.gender, asked.girths, asked.tolerance, asked.share, largest)
        plan = plan_shoot(request, [row for row in rows if isinstance(row, Person)], self._fleet, self._dictionaries)
        return plan, [f"{len(refused)} rows are left out. The first is {first.message}" for first in refused[:1]]

    def _shoot_on(
        self,
        mannequin: Reservation,
        name: str,
        catalogue: Catalogue,
        paths: dict[int, Path],
        tell: Callable[[str, str], None],
    ) -> None:
        from bodyform.studio.shoot import save_frame

        dictionary, camera = self._dictionaries.of(name), Camera(self._node, mannequin, name)
        mannequin.park()
        tell(Feedback.DRESSING, name)
        mannequin.wait_until_dressed()
        camera.listen()
        positions = 0 * self._fleet.mannequin(name).strokes
        for index, path in paths.items():
            tell(Feedback.SHOOTING, name)
            target = catalogue.shots[index].values
            positions = shape_on(self._fleet.mannequin(name), dictionary, target, start=positions).positions
            arrived = mannequin.move(positions, f"{catalogue.brief.garment} {catalogue.brief.size}")
            save_frame(path, camera.frame_after(arrived, self._settle))
        tell(Feedback.SHOOTING, name)
        mannequin.park()  # or the next fitting would stretch the garment


class Camera:
    """A mannequin's image topic. One that nobody publishes is refused before anything moves."""

    def __init__(self, node: Node, mannequin: Reservation, name: str) -> None:
        self._mannequin, self._topic = mannequin, node.resolve_topic_name(f"mannequins/{name}/image")
        self._latest: Image | None = None
        if not mannequin.wait(lambda: node.count_publishers(self._topic), DISCOVERY):
            raise Refusal(Result.NO_IMAGE, f"Nothing publishes {self._topic}. Start the camera, or remap its topic.")

    def listen(self) -> None:
        """Reliably if the camera offers that, since best effort loses most large frames."""
        node = self._mannequin.client.node
        offers = {found.qos_profile.reliability for found in node.get_publishers_info_by_topic(self._topic)}
        reliability = offers.pop() if len(offers) == 1 else ReliabilityPolicy.BEST_EFFORT
        node.create_subscription(Image, self._topic, self._take, QoSProfile(depth=1, reliability=reliability))

    def frame_after(self, arrived: int, settle: float) -> Image:
        """A frame taken `settle` seconds or more after `arrived`, which is in nanoseconds."""

        def late_enough() -> bool:
            return bool(self._latest and Time.from_msg(self._latest.header.stamp).nanoseconds > arrived + settle * 1e9)

        self._mannequin.wait(lambda: False, settle)
        self._latest = None  # in case the camera's clock is ahead
        if not self._mannequin.wait(late_enough, DISCOVERY):
            cause = "only frames stamped before the arrival. Set its clock" if self._latest else "no frame. Check it"
            raise Refusal(Result.NO_IMAGE, f"In {DISCOVERY:g} s the camera on {self._topic} sent {cause}.")
        return self._latest

    def _take(self, frame: Image) -> None:
        self._latest = frame
