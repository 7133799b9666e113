import numpy as np
import pytest
from customers import answer, centimetres, refusal, write_people
from hypothesis import given, settings
from hypothesis import strategies as st

from bodyform.files.refusal import Refusal
from bodyform.measure.statistics import typed
from bodyform.population import placing
from bodyform.population.chart import recommend
from bodyform.population.chart_file import read_chart
from bodyform.population.cover import fewest, share_fitted

TOLERANCE = np.full(3, 0.04)
CHART = "size,bust_girth_cm,hip_girth_cm\nS,84,92\nM,92,100\nL,100,108\n"


def girths(count, seed=0):
    return centimetres(count, seed=seed)[:, 1:4] / 100


def place(people, method, count):
    return placing.place(people, TOLERANCE, method, count, (), np.random.default_rng(0))[count]


def chart_of(tmp_path, text):
    (tmp_path / "chart.csv").write_text(text)
    return read_chart(tmp_path / "chart.csv")


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 6), st.integers(1, 4), st.integers(0, 99))
def test_the_fewest_shapes_for_far_apart_clumps_is_one_each(clumps, axes, seed):
    rng = np.random.default_rng(seed)
    people = np.repeat(np.arange(clumps), 20)[:, None] + rng.uniform(-0.03, 0.03, (20 * clumps, axes))
    shapes = fewest(people, 0.04, 1.0, most=50)
    assert len(shapes) == clumps
    assert share_fitted(people, shapes, 0.04) == 1


def test_free_sizes_fit_more_strangers_than_graded_ones_or_k_means():
    seen, unseen = girths(1000), girths(8000, seed=1)
    free, graded, means = (share_fitted(unseen, place(seen, method, 8), TOLERANCE) for method in placing.METHODS)
    assert free > max(graded, means) + 0.02
    assert graded >= share_fitted(unseen, placing.evenly(seen, 8), TOLERANCE)


def test_graded_sizes_have_even_steps():
    steps = np.diff(place(girths(300), "graded", 5), axis=0)
    assert np.allclose(steps, steps[0])
    assert (steps > 0).all()


def test_sizes_are_whole_centimetres_when_the_tape_was():
    sizes = place(girths(300).round(2), "free", 3)
    assert np.allclose(sizes, sizes.round(2))


def test_x_means_counts_clumps():
    rng = np.random.default_rng(0)
    people = 0.8 + 0.1 * np.repeat(np.arange(5), 60)[:, None] + rng.normal(0, 0.01, (300, 3))
    assert placing.x_means(people, rng) == 5


def test_the_reported_share_is_what_strangers_get_and_the_exported_chart_reads_back(tmp_path, capsys):
    table = write_people(tmp_path / "people.csv", centimetres(1500))
    line = answer(capsys, "sizes", table, "--count", 4, "--out", tmp_path / "out")
    assert [list(size) for size in line["sizes"]] == [["bust_girth", "waist_girth", "hip_girth"]] * 4
    sizes = np.array([list(size.values()) for size in line["sizes"]])
    assert line["accommodated"] == pytest.approx(share_fitted(girths(8000, seed=1), sizes, 0.04), abs=0.04)
    (group,) = line["groups"]
    assert sum(group["designed"]["production"]) == pytest.approx(1)
    assert group["held_out_by_count"]["7"] > line["accommodated"] > group["held_out_by_count"]["2"]
    for suffix in ("csv", "xlsx"):
        assert np.allclose(read_chart(tmp_path / f"out/designed-chart.{suffix}").sizes, sizes)


def test_a_table_converted_to_inches_gives_the_same_sizes(tmp_path, capsys):
    clean = write_people(tmp_path / "clean.csv", centimetres(60))
    inches = write_people(tmp_path / "inches.csv", (centimetres(60) / 2.54).round(2))
    inches.write_text(inches.read_text().replace("_cm", " (in)"))
    assert answer(capsys, "sizes", inches, "--count", 2) == answer(capsys, "sizes", clean, "--count", 2)


def test_genders_are_sized_apart_and_a_row_without_a_girth_is_listed(tmp_path, capsys):
    rows = np.vstack([centimetres(40), centimetres(40, "male")])
    rows[2, 3] = np.nan
    table = write_people(tmp_path / "people.csv", rows, gender=["f"] * 40 + ["m"] * 40)
    line = answer(capsys, "sizes", table, "--count", 1, status=1)
    assert [size["gender"] for size in line["sizes"]] == ["female", "male"]
    assert [group["people"] for group in line["groups"]] == [39, 40]
    (left_out,) = line["left_out"]
    assert left_out["source"].endswith("people.csv:4")
    assert "hip_girth" in left_out["message"]


def test_the_shirt_papers_sizes_are_lettered_and_its_classifiers_compared(tmp_path, capsys):
    rows = centimetres(40, "male")
    table = write_people(tmp_path / "people.csv", rows, size=np.where(rows[:, 1] > 99, "L", "S"))
    (group,) = answer(capsys, "sizes", table, "--method", "xmeans", "--count", 3)["groups"]
    assert group["designed"]["labels"] == ["XS", "S", "M"]
    assert len(group["classifiers"]) == 9
    assert np.median(list(group["classifiers"].values())) > 0.8


def test_a_brands_chart_is_scored_with_who_is_missed_on_which_girth(tmp_path, capsys):
    rows = np.tile([165.0, 92, 75, 100, 75], (10, 1))
    rows[0, 3], rows[1, 1], rows[2, 1] = 114, 78, 96
    rows[0, 1], rows[1, 3] = 100, 92
    table = write_people(tmp_path / "people.csv", rows)
    chart_of(tmp_path, CHART.replace("M", "<script>$x^{"))
    line = answer(capsys, "sizes", table, "--chart", tmp_path / "chart.csv", "--out", tmp_path / "out")
    own = line["groups"][0]["chart"]
    assert line["accommodated"] == 0.8
    assert own["missed"] == [f"{table}:2", f"{table}:3"]
    assert own["too_small"] == {"bust_girth": 0, "hip_girth": 0.1}
    assert own["too_large"] == {"bust_girth": 0.1, "hip_girth": 0}
    page = (tmp_path / "out/sizes.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_a_chart_for_one_gender_is_scored_on_that_gender_and_lists_the_other(tmp_path, capsys):
    rows = np.vstack([centimetres(20), centimetres(20, "male")])
    table = write_people(tmp_path / "people.csv", rows, gender=["f"] * 20 + ["m"] * 20)
    chart_of(tmp_path, "size,gender,bust_girth_cm\nS,female,82-90\nM,female,90-98\n")
    line = answer(capsys, "sizes", table, "--chart", tmp_path / "chart.csv", status=1)
    assert [group["gender"] for group in line["groups"]] == ["female"]
    assert [each["code"] for each in line["left_out"]] == ["no_size"] * 20


def test_a_chart_that_is_being_scored_is_never_overwritten(tmp_path, capsys):
    chart = tmp_path / "designed-chart.csv"
    chart.write_text(CHART)
    table = write_people(tmp_path / "people.csv", centimetres(20))
    assert "is an input" in refusal(capsys, "sizes", table, "--chart", chart, "--out", tmp_path)
    assert chart.read_text() == CHART


@pytest.mark.parametrize(
    "text",
    [
        "Our guide\n\nSIZE;Chest (cm);Hips (cm)\nS;80-88;88 – 96\nM;88-96;96 to 104\nL;96,0-104,0;104-112\n",
        "Size,S,M,L\nBust (cm),84,92,100\nHip (cm),92,100,108\n",
        ",S,M,L\nBust,80-88 cm,88-96 cm,96-104 cm\nHip,92,100,108\n",
        "size,bust_min_mm,bust_max_mm,Hip from,Hip to\nS,800,880,88,96\nM,880,960,96,104\nL,960,1040,104,112\n",
    ],
)
def test_charts_as_brands_write_them_read_alike(tmp_path, text):
    chart, clean = chart_of(tmp_path, text), chart_of(tmp_path, CHART)
    assert (chart.labels, chart.names) == (clean.labels, clean.names)
    assert np.allclose([chart.sizes, chart.reach], [clean.sizes, clean.reach])


def test_inches_with_fractions_are_not_taken_for_ranges(tmp_path):
    chart = chart_of(tmp_path, "size,bust (in)\nS,34-1/2\nM,35½-37½\n")
    assert np.allclose(chart.sizes[:, 0] / 0.0254, [34.5, 36.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,bust_cm\nS,84\nM,big\n", "'M' has 'big'"),
        ("size,bust_cm,hip_cm\nS,84,\n", "hip_cm"),
        (",8,10\nBust (cm),84,88\nHip (cm),92,96\n", "the word Size"),
        ("size,bust_min_cm\nS,84\n", "a min and a max"),
        ("size,gender,bust_cm\nS,cat,84\n", "'cat'"),
    ],
)
def test_a_faulty_chart_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(Refusal, match=cause):
        chart_of(tmp_path, text)


def test_a_customer_gets_the_nearest_size_with_the_ease_at_each_girth(tmp_path):
    chart = chart_of(tmp_path, CHART)
    advice = recommend(chart, typed({"bust_girth": 0.90, "hip_girth": 1.03}), "female")
    assert (advice.label, advice.fits) == ("M", True)
    assert advice.ease == pytest.approx({"bust_girth": 0.02, "hip_girth": -0.03})
    assert not recommend(chart, typed({"bust_girth": 1.2, "hip_girth": 1.2}), "female").fits
    assert recommend(chart, typed({"stature": 1.7}), "female") is None


@pytest.mark.parametrize(
    ("gender", "bust", "letter"), [("female", 0.92, "M"), ("male", 0.92, "S"), ("female", 1.06, "XL")]
)
def test_without_a_chart_the_letter_codes_serve(gender, bust, letter):
    assert recommend(None, typed({"bust_girth": bust}), gender).label == letter


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--count", 12], "24 are needed"),
        (["--count", 0], "0 sizes"),
        (["--on", "neck_girth"], "no neck_girth"),
        (["--on", "shoe"], "'shoe'"),
        (["--tolerance", "4m"], "2 mm to 50 cm"),
        (["--tolerance", "4,5cm,3cm"], "one for each"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_with_the_cause(tmp_path, capsys, options, cause):
    assert cause in refusal(capsys, "sizes", write_people(tmp_path / "people.csv", centimetres(20)), *options)


def test_a_chart_in_inches_under_centimetres_is_refused(tmp_path):
    (tmp_path / "chart.csv").write_text("size,bust_cm\nS,32-34\nM,35-37\n")
    with pytest.raises(Refusal, match="in that unit"):
        read_chart(tmp_path / "chart.csv")


def test_a_chart_that_starts_with_an_m_or_an_l_keeps_those_sizes(tmp_path):
    chart = chart_of(tmp_path, "Size,Bust (cm)\nM,82-90\nL,90-98\nXL,98-106\n")
    assert chart.labels == ("M", "L", "XL")
    assert chart.sizes[:, 0] == pytest.approx([0.86, 0.94, 1.02])


@pytest.mark.parametrize(
    "text",
    [
        "Size,Bust/Chest,Hip/Seat\nS,82-90,90-98\nM,90-98,98-106\n",
        "Size,To fit chest (cm),B - Low hip\nS,82-90,90-98\nM,90-98,98-106\nAll values in cm\n",
        ",Bust,,Hip,\nSize,min,max,min,max\nS,82,90,90,98\nM,90,98,98,106\n",
        "Size,Bust,,Hip,\n,min,max,min,max\nS,82,90,90,98\nM,90,98,98,106\n",
        "Size,Bust (cm),Bust (in),Hip (cm),Hip (in)\nS,86,34,94,37\nM,94,37,102,40\n",
        "UK Size,S,M\nBust,86,94\nFits like,XS,S\nHip,94,102\n",
    ],
)
def test_a_chart_as_brands_publish_it_is_read_whole(tmp_path, text):
    chart = chart_of(tmp_path, text)
    assert (chart.labels, chart.names) == (("S", "M"), ("bust_girth", "hip_girth"))
    assert chart.sizes.ravel() == pytest.approx([0.86, 0.94, 0.94, 1.02])


@pytest.mark.parametrize("rows", ["Gender,F,M\nSize,S,M\n", "Size,S,M\nGender,F,M\n"])
def test_a_row_of_genders_over_sizes_across_is_obeyed(tmp_path, rows):
    chart = chart_of(tmp_path, rows + "Chest,84,104\n")
    assert (chart.labels, chart.genders) == (("S", "M"), ("female", "male"))


@pytest.mark.parametrize(
    ("text", "named"),
    [("Size,Bust,\nS,82,90\n", "column 3"), ("Size,Round the chest,Waist (cm)\nS,88,73\n", "Round the chest")],
)
def test_a_charts_column_that_would_be_passed_over_is_named(tmp_path, text, named):
    with pytest.raises(Refusal, match=named):
        chart_of(tmp_path, text)
