"""The studio's bookkeeping, without ROS."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodyform.files.refusal import Refusal
from bodyform.measure.result import Measurement, Measurements
from bodyform.studio import desk
from bodyform.studio.amend import amended
from bodyform.studio.desk import Desk, Job, Limits


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def make(tmp_path, clock):
    return lambda queue=3, max_age=None: Desk(tmp_path / "open.json", Limits(queue, 10, max_age), str, clock)


def opened(book, id, age=0.0):
    job = book.next_job(id)
    book.open(job, id, int((time.time() - age) * 1e9), cloud_seen=True)
    return job


def refused(book, id, age=0.0):
    with pytest.raises(Refusal) as raised:
        opened(book, id, age)
    return raised.value.code


def lateness(book):
    return {job.id: refusal.code for job, refusal in book.overdue()}


def test_jobs_take_the_mannequins_one_at_a_time_in_the_order_of_their_scans(make):
    book = make()
    first, second = opened(book, "a"), opened(book, "b")
    book.advance(second, desk.QUEUED)
    assert book.release() is None
    book.advance(first, desk.QUEUED)
    assert [book.release(), book.release()] == [first, None]
    book.close(first)
    assert book.release() is second


def test_a_scan_past_the_queues_limit_is_refused_until_there_is_room(make):
    book = make(queue=1)
    first = opened(book, "a")
    assert refused(book, "b") == "queue_full"
    book.close(first)
    assert opened(book, "c").stage == desk.MEASURING


def test_a_claim_takes_one_scan_even_one_that_is_refused(make):
    book = make(queue=1)
    first = opened(book, "a")
    book.claim(Job("anna"), 60)
    assert refused(book, "b") == "queue_full"
    book.close(first)
    assert opened(book, "c").work == ""


def test_a_newer_claim_replaces_the_older_and_expires(make, clock):
    book, anna = make(), Job("anna")
    assert [book.claim(anna, 60), book.claim(Job("bea"), 5)] == [None, anna]
    clock.now = 6
    assert [(job.work, refusal.code) for job, refusal in book.overdue()] == [("bea", "no_scan")]


def test_waiting_behind_others_is_no_fault_but_a_silent_measurer_is(make, clock):
    book = make()
    first, _ = opened(book, "a"), opened(book, "b")
    clock.now = 9
    book.advance(first, desk.QUEUED)
    clock.now = 18
    assert lateness(book) == {}
    clock.now = 20
    assert lateness(book) == {"b": "timed_out"}


def test_each_silent_stage_is_asked_again_once_but_a_move_never(make, clock):
    book = make()
    job = opened(book, "a")
    for stage, again in ((desk.MEASURING, [job]), (desk.CLASSIFYING, [job]), (desk.SHAPING, [job]), (desk.MOVING, [])):
        book.advance(job, stage)
        clock.now += 4
        assert book.to_ask_again() == []
        clock.now += 2
        assert [book.to_ask_again(), book.to_ask_again()] == [again, []]


def test_a_stage_that_comes_back_after_it_was_asked_again_is_asked_a_last_time(make, clock):
    book, listening = make(), {b"killed"}
    job = opened(book, "a")
    clock.now += 6
    asked = []
    for newcomer in (b"killed", b"killed", b"successor", b"successor", b"another"):
        listening.add(newcomer)
        asked.append(book.to_ask_again(lambda stage: set(listening)))
    assert asked == [[job], [], [job], [], []]


def test_real_ports_refuse_old_future_and_repeated_scans(make):
    book = make(max_age=60)
    book.close(opened(book, "a"))
    assert refused(book, "a") == "repeated_scan"
    assert [refused(book, f"{age}", age) for age in (3600, 30, -3600)] == ["old_scan"] * 3, "30 s is before the start"


def test_a_simulated_studio_takes_an_old_scan_again_once_it_has_ended(make):
    book = make()
    job = opened(book, "a", age=3600)
    assert refused(book, "a") == "repeated_scan"
    book.close(job)
    assert opened(book, "a", age=3600) is book.get("a")


def test_a_cloud_that_follows_its_own_job_is_counted_once(make):
    book = make()
    book.open(Job(""), "a", 0, cloud_seen=False)
    assert [book.counted("a"), book.counted("a"), book.counted("b")] == [True, False, False]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["scan", "end", "crash"]), st.integers(0, 5)), max_size=25))
def test_every_scan_ends_once_however_the_studio_crashes(tmp_path_factory, steps):
    journal, clock, scans, ended = tmp_path_factory.mktemp("desk") / "open.json", Clock(), [], []
    book = Desk(journal, Limits(3, 10), str, clock)
    for step, number in steps:
        if step == "scan":
            scans.append(str(len(scans)))
            try:
                opened(book, scans[-1])
            except Refusal:
                ended.append(scans[-1])
        elif step == "crash":
            book = Desk(journal, Limits(3, 10), str, clock)
        elif book.jobs:
            job = book.jobs[number % len(book.jobs)]
            book.close(job)
            ended.append(job.id)
    clock.now = 11
    assert sorted([*ended, *lateness(book)]) == sorted(scans)


def test_typing_replaces_a_doubtful_or_omitted_value_and_drops_what_was_inferred():
    values = {
        "stature": Measurement(1.7),
        "bust_girth": Measurement(1.3, standing="doubtful"),
        "hip_girth": Measurement(1.0, standing="inferred"),
    }
    earlier = Measurements(values, {"waist_girth": "hidden", "neck_girth": "hair"})
    result = amended(earlier, {"bust_girth": 0.95, "waist_girth": 0.8})
    standings = {name: m.standing for name, m in result.values.items()}
    assert standings == {"stature": "measured", "bust_girth": "typed", "waist_girth": "typed"}
    assert result.omitted == {"neck_girth": "hair"}
    with pytest.raises(Refusal, match="waist_girth"):
        amended(earlier, {"waist_girth": 0.09})
