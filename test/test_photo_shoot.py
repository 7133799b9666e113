"""Photo shoots: the plan, the folder, and the action on the running studio."""

import json
import os
import select
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import count, groupby, permutations
from types import SimpleNamespace

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image as Frame
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from bodyform.files.refusal import Refusal
from bodyform.files.sheets import write_table
from bodyform.mannequin.fleet import load_fleet
from bodyform.mannequin.store import Dictionaries
from bodyform.measure.person import Person
from bodyform.measure.statistics import draw_people, typed
from bodyform.studio import shoot
from bodyform.studio.photos import CATALOGUE_FILE, catalogue_folder, nearest_photos, photo_path, read_catalogue
from bodyform.studio.shoot_plan import USUAL_GIRTHS, Request, plan_shoot, short_tour
from bodyform_msgs.action import PhotoShoot
from bodyform_msgs.srv import FleetState, Park
from bodyform_nodes.messages import to_values
from bodyform_nodes.photographer import Camera
from bodyform_nodes.reservation import Reservation

DRESS = Request("dress", "M", "female", (), 0.04, 0.95, {})
WOMEN = [(0.93, 0.76, 1.00), (0.94, 0.77, 1.01), (0.99, 0.82, 1.05), (1.15, 1.02, 1.22)]


def people(rows, gender="female"):
    return [Person("", typed(dict(zip(USUAL_GIRTHS, row, strict=True))), gender) for row in rows]


def plan(rows=WOMEN, **changes):
    fleet = load_fleet()
    return plan_shoot(replace(DRESS, **changes), people(rows), fleet, Dictionaries(fleet))


def shapes_of(catalogue):
    return np.array([[shot.values[name] for name in USUAL_GIRTHS] for shot in catalogue.shots])


def frame(pixels, encoding, width=8, spare=0):
    row = bytes(pixels) * width + bytes(spare)
    return SimpleNamespace(width=width, height=8, step=len(row), encoding=encoding, data=row * 8)


def test_a_plan_covers_the_share_with_no_shape_to_spare_and_dresses_each_mannequin_once():
    drawn = draw_people("female", 300, np.random.default_rng(0), "ansur1")
    rows = np.transpose([drawn[name] for name in USUAL_GIRTHS])
    catalogue = plan(rows)
    fits = np.abs(rows[:, None] - shapes_of(catalogue)).max(axis=2) <= 0.04 + 1e-9
    assert catalogue.covered == pytest.approx(fits.any(axis=1).mean())
    assert catalogue.covered >= 0.95 > max(np.delete(fits, n, 1).any(axis=1).mean() for n in range(fits.shape[1]))
    dressed = [name for name, _ in groupby(shot.mannequin for shot in catalogue.shots)]
    assert len(dressed) == len(set(dressed)) > 1


def test_shapes_beyond_the_garment_are_skipped_and_listed():
    catalogue = plan(tolerance=0.02, largest={"bust_girth": 1.0})
    assert (len(catalogue.shots), catalogue.covered) == (2, 0.75)
    assert shapes_of(catalogue)[:, 0].max() <= 1.0
    assert catalogue.skipped == (
        "female: bust_girth 115.0 cm (over 100.0 cm), waist_girth 102.0 cm, hip_girth 122.0 cm",
    )


def test_a_person_beyond_the_fleets_reach_is_not_counted_as_covered():
    catalogue = plan([WOMEN[0], (1.62, 1.55, 1.70)])
    assert (len(catalogue.shots), catalogue.covered) == (1, 0.5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"garment": " "}, "Name the garment"),
        ({"girths": ["calf_girth"]}, "cannot match calf_girth"),
        ({"tolerance": float("nan")}, "tolerance"),
        ({"tolerance": 4.0}, "tolerance"),
        ({"share": 95}, "share"),
        ({"largest": {"bust_girth": 104.0}}, "largest bust_girth"),
        ({"largest": {"bust_girth": 0.8}}, "No one"),
        ({"gender": "male"}, "no usable row"),
    ],
)
def test_a_mistaken_request_is_refused_by_its_cause(change, cause):
    with pytest.raises(Refusal, match=cause):
        plan(**change)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1000), stops=st.integers(1, 6))
def test_the_order_has_nearly_the_least_travel_of_all(seed, stops):
    positions = np.random.default_rng(seed).random((stops, 4))

    def travel(order):
        return np.abs(np.diff(np.pad(positions[list(order)], ((1, 1), (0, 0))), axis=0)).sum()

    assert sorted(short_tour(positions)) == list(range(stops))
    assert travel(short_tour(positions)) <= 1.1 * min(map(travel, permutations(range(stops))))


@pytest.mark.parametrize(
    "sent", [frame([200, 100, 0], "rgb8"), frame([0, 100, 200], "bgr8", spare=4), frame([0, 100, 200, 9], "bgra8")]
)
def test_a_frame_keeps_its_colours_whatever_its_layout(tmp_path, sent):
    shoot.save_frame(tmp_path / "photo.jpg", sent)
    with Image.open(tmp_path / "photo.jpg") as photo:
        assert np.abs(np.asarray(photo) - np.array([200, 100, 0])).max() < 4


@pytest.mark.parametrize("sent", [frame([0, 0], "yuv422"), frame([0], "rgb8"), frame([], "mono8", width=0)])
def test_a_frame_that_cannot_be_read_is_refused_and_leaves_no_photo(tmp_path, sent):
    with pytest.raises(Refusal, match="camera"):
        shoot.save_frame(tmp_path / "photo.jpg", sent)
    assert not list(tmp_path.iterdir())


def test_photos_outlast_the_same_request_and_only_starting_over_replaces_them(tmp_path):
    folder = catalogue_folder(tmp_path, "../<b>dress", "S/M")
    first = shoot.begin(folder, plan(garment="../<b>dress"), start_over=False)
    shoot.save_frame(photo_path(folder, 0), frame([0], "mono8"))
    assert folder.parent.parent == tmp_path / "photos"
    assert shoot.begin(folder, plan(garment="../<b>dress"), start_over=False) == first
    page = shoot.write_contact_sheet(folder, first).read_text()
    assert (page.count("<img"), page.count("Not taken"), "&lt;b&gt;dress" in page) == (1, len(first.shots) - 1, True)
    with pytest.raises(Refusal, match="differs in: population"):
        shoot.begin(folder, plan(WOMEN[:2], garment="../<b>dress"), start_over=False)
    assert photo_path(folder, 0).exists()
    shoot.begin(folder, plan(WOMEN[:2]), start_over=True)
    assert not photo_path(folder, 0).exists()


def test_a_customer_gets_the_nearest_photo_that_was_taken_of_each_size(tmp_path):
    for size in ("L", "M", "S"):
        folder = catalogue_folder(tmp_path, "dress", size)
        catalogue = shoot.begin(folder, plan(size=size, tolerance=0.02), start_over=False)
        order = shapes_of(catalogue)[:, 0].argsort()
        for index in order[size == "L" :]:
            photo_path(folder, index).touch()
    (folder / CATALOGUE_FILE).write_text("{")
    customer = people(WOMEN)[0].measurements
    large, medium = nearest_photos(tmp_path, customer, "female", simulated=True)
    assert (medium.size, medium.path.name) == ("M", photo_path(folder, order[0]).name)
    assert (medium.gap, large.gap) == pytest.approx((0.005, 0.06), abs=0.002)
    assert not nearest_photos(tmp_path, customer, "male", simulated=True)
    assert not nearest_photos(tmp_path, customer, "female", simulated=False)


@pytest.fixture
def dressing(studio):
    """The shared studio with a population table, left with no mannequin parked and no photos."""
    write_table(studio.folder / "women.csv", [f"{name}_m" for name in USUAL_GIRTHS], WOMEN)
    yield studio
    for state in studio.call(FleetState, "fleet_state").mannequins:
        studio.call(Park, "park", Park.Request(mannequin=state.mannequin, done=True))
    shutil.rmtree(studio.folder / "photos", ignore_errors=True)


def test_a_scripts_list_on_standard_input_is_no_word_that_everyone_is_clear(dressing):
    command = [sys.executable, "-m", "bodyform", "shoot", "coat", "S", "women.csv", "--gender", "female"]
    unread, script = os.pipe()
    os.write(script, b"coat M\n\ncoat L\n")
    words = [*command, "--namespace", dressing.namespace]
    with subprocess.Popen(words, stdin=unread, stderr=subprocess.PIPE, text=True) as shoot:
        assert any(line.startswith("Dress") for line in shoot.stderr)
        assert dressing.wait(lambda: not select.select([unread], [], [], 0)[0])
        moved = dressing.wait(lambda: list(dressing.folder.glob("photos/**/*.jpg")), 2)
        shoot.terminate()
    os.close(unread)
    os.close(script)
    assert not moved


def test_a_shoot_waits_for_dressing_keeps_its_mannequin_and_resumes(dressing):
    studio, told = dressing, []
    goal = PhotoShoot.Goal(garment="dress", size="M", population="women.csv", gender="female", tolerance=0.02)
    goal.largest = to_values({"bust_girth": 1.0})
    folder = catalogue_folder(studio.folder, "dress", "M")
    woman = {"typed": to_values(dict(zip(USUAL_GIRTHS, WOMEN[0], strict=True))), "gender": "female"}

    handle = studio.send(PhotoShoot, "photo_shoot", goal, told.append)
    result = handle.get_result_async()
    assert studio.wait(lambda: result.done() or (told and told[-1].stage == PhotoShoot.Feedback.DRESSING))
    assert not result.done(), result.result()
    assert studio.fit(**woman).code in ("busy", "parked")
    assert not list(folder.glob("*.jpg"))
    studio.call(Park, "park", Park.Request(mannequin=told[-1].mannequin, done=True))
    assert studio.wait(lambda: result.done() or told[-1].done)
    assert not result.done(), result.result()
    handle.cancel_goal_async()
    assert studio.wait(result.done)
    assert result.result().result.code == PhotoShoot.Result.CANCELLED
    taken = photo_path(folder, 0).stat().st_mtime_ns

    options = [
        "--gender",
        "female",
        "--tolerance",
        "2cm",
        "--largest",
        "bust_girth=100cm",
        "--largest",
        "Chest=100cm",
        "--json",
    ]
    command = [sys.executable, "-m", "bodyform", "shoot", "dress", "M", "women.csv", "--namespace", studio.namespace]
    resumed = subprocess.run([*command, *options], input="\n", capture_output=True, text=True, timeout=120)
    line = json.loads(resumed.stdout)
    assert (line["status"], line["photos"], len(line["skipped"])) == ("ok", 2, 1)
    assert photo_path(folder, 0).stat().st_mtime_ns == taken

    def area(index):
        with Image.open(photo_path(folder, index)) as photo:
            return np.count_nonzero(np.asarray(photo)[..., 0] < 200)

    shapes = shapes_of(read_catalogue(folder))
    assert area(1) / area(0) == pytest.approx(shapes[1].sum() / shapes[0].sum(), abs=0.035)
    assert studio.fit(**woman).code == "parked"  # the garment is still on it
    studio.call(Park, "park", Park.Request(mannequin=told[-1].mannequin, done=True))
    (photo,) = studio.fit(**woman).photos
    assert (photo.garment, photo.path) == ("dress", str(photo_path(folder, shapes[:, 0].argmin())))


def test_stop_ends_a_shoot_that_waits_for_dressing(dressing):
    goal, told = PhotoShoot.Goal(garment="dress", size="M", population="women.csv", gender="female"), []
    result = dressing.send(PhotoShoot, "photo_shoot", goal, told.append).get_result_async()
    assert dressing.wait(lambda: told and told[-1].stage == PhotoShoot.Feedback.DRESSING)
    dressing.call(Trigger, "stop")
    try:
        assert dressing.wait(result.done)
    finally:
        dressing.call(Trigger, "resume")
    assert result.result().result.code == "stopped"


def test_frames_from_before_the_arrival_are_passed_over(studio):
    publisher = studio.node.create_publisher(Frame, "mannequins/late/image", qos_profile_sensor_data)
    with Reservation(studio.node, "male_small", "shoot", lambda: False) as mannequin:
        camera, seconds = Camera(studio.node, mannequin, "late"), count(1)
        camera.listen()
        assert mannequin.wait(publisher.get_subscription_count, 60)
        mannequin.client.node.create_timer(
            0.02, lambda: publisher.publish(Frame(header=Header(stamp=Time(sec=next(seconds)))))
        )
        assert camera.frame_after(10 * 10**9, 0.0).header.stamp.sec > 10


def test_a_population_outside_the_data_folder_is_refused(studio):
    goal = PhotoShoot.Goal(garment="dress", size="M", population="../women.csv")
    assert studio.act(PhotoShoot, "photo_shoot", goal).code == "outside_data_folder"
