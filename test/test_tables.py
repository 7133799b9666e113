"""Tables as people save them give the clean file's people, or a message that names the cause."""

import csv

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodyform.files import cells
from bodyform.files.refusal import Refusal
from bodyform.files.sheets import write_table
from bodyform.files.units import parse_length, parse_quantity
from bodyform.measure.people import read_people
from bodyform.measure.person import Person

HEADER = "name,gender,stature_cm,waist_girth_mm\n"
ROWS = "Zoë,female,165.1,762\nBjörn,male,182.88,1016\n"
CLEAN = HEADER + ROWS
EXPECTED = [
    ("Zoë", "female", {"stature": 1.651, "waist_girth": 0.762}),
    ("Björn", "male", {"stature": 1.8288, "waist_girth": 1.016}),
]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1016", "1.016"),
    "thousands commas": CLEAN.replace("1016", '"1,016"'),
    "tabs": CLEAN.replace(",", "\t"),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title and comments": 'Spring fittings\n\n# Weight (kg)\n"Ann" took these\n' + HEADER + "#checked, twice\n" + ROWS,
    "empty rows and a total": CLEAN + ",,,\n \nTotal,,347.98,1778\n",
    "words and letter case": " Name , SEX ,Height [CM],Waist circumference (mm)\n" + ROWS.replace("female", "F."),
    "inches": "name,gender,Stature (in),Waist (inches)\nZoë,female,65,30\nBjörn,male,72,40\n",
    "units in the cells": "name,gender,stature,waist\nZoë,female,5'5\",76.2 cm\nBjörn,male,6 ft,40 in\n",
    "units in a row": "name,gender,stature,waist\n,,cm,mm\n" + ROWS,
    "units in a named row": "name,gender,stature,waist\nUnit,,cm,mm\n" + ROWS,
    "units settled by size": "name,gender,stature,waist\n" + ROWS,
    "two files joined, each with a row of units": "".join(
        "name,gender,stature,waist\n,,cm,mm\n" + row for row in ROWS.splitlines(keepends=True)
    ),
    "an M that is no unit": "name,sex,stature,waist\nZoë,♀,1651 mm,762 mm\nBjörn,M,6',40″\n",
    "a header of two rows": "name,M/F,Tape values,\n,,stature_cm,waist_girth_mm\n" + ROWS,
    "a header of two rows, mostly in the upper": "name,Sex at birth,stature_cm,Girths\n,,,Natural waist\n" + ROWS,
    "names over their units": ",,Height,Waist\nname,gender,cm,mm\n" + ROWS,
    "a group over its kinds": "name,gender,Height,Waist,\n,,cm,natural,note\n" + ROWS,
    "a comment that starts with a date": CLEAN + "# 2027-01-01, 2 customers\n",
    "summaries": CLEAN + "Average (n=2),,174,889\nAvg,,174,889\nTotal customers,,2,\nMax:,,182.88,1016\n",
    "summaries under names that people have": CLEAN + "Sum,,347.98,1778\nMIN,,165.1,762\nMax,,182.88,1016\n",
    "statistics": SEMICOLONS + "Minimum;;165,1;762\nMaximum;;182,88;1016\nStd. Dev.;;12,6;180\nCount;;2;2\n",
    "a comment over an index with no name": "# Weight (kg)\n," + HEADER + "0," + ROWS.replace("\nB", "\n1,B"),
    "two files joined, with a name that starts with a digit": "".join(
        HEADER.replace("\n", ",3D\n") + row for row in ROWS.splitlines(keepends=True)
    ),
    "two files joined": HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "people.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_people(path, **options)

    return read


def summary(people):
    return [(person.cells["name"], person.gender, person.measurements.sound) for person in people]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_clean_files_people(read, variant):
    assert summary(read(VARIANTS[variant])) == EXPECTED


@pytest.mark.parametrize("first", ["M,male", "L,male", "#1001,male", "Max,male"])
def test_a_first_row_is_not_taken_for_units_a_comment_or_a_total(read, first):
    (person,) = read(f"name,gender,stature,waist,notes\n{first},182 cm,90 cm\n")
    assert person.measurements.sound == {"stature": 1.82, "waist_girth": 0.9}


@pytest.mark.parametrize("last", ["Max,,182.88,900", "Max,male,182.88,1016", "Max,,182.88,", "Min,,182.88,1016"])
def test_a_last_person_named_like_a_summary_is_kept(read, last):
    people = read(f"{CLEAN}{last}\n")
    assert [person.measurements.sound["stature"] for person in people] == [1.651, 1.8288, 1.8288]


@pytest.mark.parametrize("row", ["A1,f,n/a,waist", "---,---,---,---"])
def test_a_first_row_with_no_number_renames_no_column(read, row):
    refused, person = read(f"id,gender,bust_cm,retake\n{row}\nA2,m,104,90\n")
    assert (refused.code, person.gender, person.measurements.sound) == ("no_measurements", "male", {"bust_girth": 1.04})


@pytest.mark.parametrize("second", ["waist_cm,bust_cm", "bust_cm,waist_cm,hip_cm"])
def test_a_second_table_with_other_columns_is_refused_by_its_line(read, second):
    with pytest.raises(Refusal, match=r"people\.csv:4 starts a second table"):
        read(f"bust_cm,waist_cm\n90,70\n\n{second}\n80,90\n")


def workbook(path, *sheets, merged=()):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for span in merged:
        sheet.merge_cells(span)
    book.save(path / "people.xlsx")
    return read_people(path / "people.xlsx")


def test_a_sheet_with_fewer_columns_is_not_dropped_in_silence(tmp_path):
    with pytest.raises(Refusal, match="each of 2 sheets"):
        workbook(tmp_path, [["bust_cm", "waist_cm", "hip_cm"], [90, 70, 98]], [["bust_cm", "waist_cm"], [104, 90]])


def test_a_merged_cell_counts_in_each_row_and_notes_beside_the_table_in_none(tmp_path):
    rows = [
        ["gender", "bust_cm"],
        ["male", 104, None, "checked"],
        [None, 98],
        [None, None, None, "by tape"],
        [None, 90],
    ]
    people = workbook(tmp_path, rows, merged=["A2:A4"])
    assert [(p.gender, p.measurements.sound["bust_girth"]) for p in people] == [
        ("male", 1.04),
        ("male", 0.98),
        (None, 0.9),
    ]


def test_a_workbooks_row_that_has_slipped_a_column_is_refused(tmp_path):
    (refused,) = workbook(tmp_path, [["bust_cm", "waist_cm", "hip_cm"], [None, 92, 80, 99]])
    assert refused.code == "bad_row"


def test_a_workbooks_row_that_has_slipped_is_refused_though_it_ends_in_text(tmp_path):
    (refused,) = workbook(tmp_path, [["bust_cm", "waist_cm", "hip_cm", "notes"], [None, 92, 80, 99, "by tape"]])
    assert refused.code == "bad_row"


def test_a_formula_with_no_saved_result_is_not_inferred(tmp_path):
    (refused,) = workbook(tmp_path, [["bust_cm", "waist_cm"], ["=44*2.54", 88]])
    assert (refused.code, "formula" in refused.message) == ("bad_number", True)


def test_a_workbooks_table_is_found_behind_a_notes_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Weight", "was not taken"])
    sheet = book.create_sheet()
    for row in [[], *csv.reader(CLEAN.splitlines()[:2]), ["Björn", "male", 182.88, 1016]]:
        sheet.append([None, *row])
    book.save(tmp_path / "people.xlsx")
    assert summary(read_people(tmp_path / "people.xlsx")) == EXPECTED


def test_people_on_a_second_sheet_are_never_dropped_in_silence(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "people.xlsx"
    header, *rows = csv.reader(CLEAN.splitlines())
    for row in ([], *rows):
        sheet = book.create_sheet()
        sheet.append(header)
        sheet.append(row)
    book.save(path)
    with pytest.raises(Refusal, match="each of 2 sheets"):
        read_people(path)
    sheet.sheet_state = "hidden"
    book.save(path)
    assert summary(read_people(path)) == EXPECTED[:1]


@pytest.mark.parametrize("header", ["Sex (M/F)", "Gender [female or male]", "Customer gender"])
def test_a_gender_column_that_lists_its_choices_is_obeyed(read, header):
    assert summary(read(CLEAN.replace("gender", header))) == EXPECTED


def test_an_option_takes_a_length_as_a_cell_does_but_needs_its_unit():
    assert [parse_length(text) for text in ("5'10\"", "70 inches", "1,778 m")] == pytest.approx([1.778] * 3)
    for text in ("170", "-4cm", "4kg", "1e999m", "tall", ""):
        with pytest.raises(Refusal, match="not a length"):
            parse_length(text)


def test_two_gender_columns_that_differ_are_refused(read):
    with pytest.raises(Refusal, match="two columns for gender"):
        read("gender,Gender,bust_cm\nf,m,90\n")


def test_a_studios_own_spellings_are_not_taken_for_a_surveys_or_passed_over(read):
    (person,) = read("WaistCircumference,WeightKg,Bust measurement (cm),Height (ft/in)\n700,60,90,5'6\n")
    expected = {"waist_girth": 0.7, "weight": 60, "bust_girth": 0.9, "stature": 1.6764}
    assert person.measurements.sound == pytest.approx(expected)


def test_other_columns_can_be_mapped(read):
    columns = {"größe": "stature_cm", "Taille (mm)": "waist_girth", "Geschlecht": "gender"}
    assert summary(read("name,Geschlecht,Größe,Taille (mm)\n" + ROWS, columns=columns)) == EXPECTED


def test_a_bare_weight_follows_the_lengths_units(read):
    assert read("height_cm,weight\n170,100\n")[0].measurements.sound["weight"] == 100
    assert read("height_in,weight\n67,100\n")[0].measurements.sound["weight"] == pytest.approx(45.36, abs=0.01)


@pytest.mark.parametrize(
    ("content", "kilograms"),
    [
        ("height;weight\n5'0\";110\n", 49.9),
        ("bust,waist,weight\n35.6 in,26.5 in,110\n", 49.9),
        ("height_in,hip,weight\n64,,110\n", 49.9),
        ("height;weight\n5'8\";88\n6'0\";86\n", 88),
        ("bust_cm,waist_cm,weight\n90,67,110\n", 49.9),
        ("height_cm,weight\n165,9st 4lb\n", 58.97),
    ],
)
def test_a_weight_is_read_in_the_unit_that_suits_the_person(read, content, kilograms):
    assert read(content)[0].measurements.sound["weight"] == pytest.approx(kilograms, abs=0.01)


def test_a_height_is_read_however_it_is_typed():
    typed = ["5'6 1/2\"", "5′6½″", "5 ft 6.5 inches", "5 foot 6,5", "5'-6.5\""]
    assert [parse_length(text) for text in [*typed, "1m68"]] == pytest.approx([1.6891] * 5 + [1.68])
    with pytest.raises(Refusal, match="not a length"):
        parse_length("5'16\"")


def test_an_empty_cell_is_a_missing_value_and_a_rows_gender_wins(read):
    first, second = read(HEADER + "A,,n/a,762\nB,male,182\n", gender="female")
    assert (first.gender, first.measurements.sound) == ("female", {"waist_girth": 0.762})
    assert (second.gender, second.measurements.sound) == ("male", {"stature": 1.82})


@pytest.mark.parametrize(
    ("row", "code", "named"),
    [
        ("A,female,about 165,762", "bad_number", "about 165"),
        ("A,female,inf,762", "bad_number", "stature"),
        ("A,female,165,90", "impossible", "waist_girth of 9.0 cm"),
        ("A,female,65,762", "impossible", "inches"),
        ("A,female,165,0", "impossible", "waist_girth"),
        ("A,2,165,762", "bad_gender", "'2'"),
        ("A,female,165,5,762", "bad_row", "5 cells"),
        ("A,female,,", "no_measurements", "no measurement"),
    ],
)
def test_a_bad_row_is_refused_by_line_and_the_rest_are_read(read, row, code, named):
    refused, *rest = read(f"{HEADER}{row}\n{ROWS}")
    assert (refused.code, summary(rest)) == (code, EXPECTED)
    assert named in refused.message
    assert "people.csv:2" in refused.message


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("", "empty_table"),
        (HEADER, "empty_table"),
        ("a,b\n1,2\n", "no_header"),
        (bytes(range(256)), "no_header"),
        ("waist\n55\n", "no_unit"),  # centimetres or inches
        ("height_cm,weight\n165,130\n160,140\n", "no_unit"),  # pounds, or very heavy people
        ("waist_cm,waist_girth_in\n76,30\n", "duplicate_column"),
        ("stature_cm,Waist size\n170,32\n", "misspelt_column"),  # a tape's, or the trousers'
        (HEADER + '"' + ROWS, "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, code):
    with pytest.raises(Refusal, match=r"people\.csv") as refusal:
        read(content)
    assert refusal.value.code == code


def test_a_file_that_is_no_workbook_is_refused(tmp_path):
    (tmp_path / "people.xlsx").write_text(CLEAN)
    with pytest.raises(Refusal, match="not a whole xlsx"):
        read_people(tmp_path / "people.xlsx")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_BYTES", 50)
    with pytest.raises(Refusal, match="Split it"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("STATURE,WEIGHT,CROTCH_HT,CHEST_CIRC\n1700,650,807.5,-999\n", {"inside_leg_height": 0.7735}),
        ("stature,weightkg,buttockcircumference,waistdepth,Heightin\n1700,650,980,200,69\n", {"hip_girth": 0.98}),
        ('# Weight (kg)\n"BMXWT","BMXHT","BMXWAIST"\n65,170,80\n', {"navel_girth": 0.8}),
    ],
)
def test_a_surveys_columns_are_converted_to_our_definitions(read, content, expected):
    assert read(content)[0].measurements.sound == pytest.approx({"stature": 1.7, "weight": 65, **expected})


@pytest.mark.parametrize(
    ("text", "number"), [("36 1/2", 36.5), ("36½", 36.5), ("1 234,5", 1234.5), ("1,234.5", 1234.5)]
)
def test_a_number_is_read_as_typed(text, number):
    assert parse_quantity(text) == (number, None)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.text(',;"\n\r\t#.-e/ 0159cmf', max_size=40))
def test_any_rows_give_people_or_refusals(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("gender,stature,waist_cm\n" + rows)
    try:
        people = read_people(path)
    except Refusal as refusal:
        assert "any.csv" in refusal.message
    else:
        assert all(0.4 < v < 2.5 for p in people if isinstance(p, Person) for v in p.measurements.sound.values())


def test_text_that_looks_like_a_formula_is_written_as_text(tmp_path):
    for name in ("out.csv", "out.xlsx"):
        write_table(tmp_path / name, ["name", "drop", "gap"], [["=1+1", -2.5, float("nan")]])
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1] == "'=1+1,-2.5,"
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row[:2]] == [("=1+1", "s"), (-2.5, "n")]


@pytest.mark.parametrize("slip", ["gendr", "Hieght (cm)", "wasit", "waist_grith_cm", "Waisst"])
def test_a_misspelt_column_is_named_and_not_inferred_in_silence(tmp_path, slip):
    (tmp_path / "people.csv").write_text(f"bust_cm,{slip}\n104,90\n")
    with pytest.raises(Refusal, match="Correct its spelling") as refused:
        read_people(tmp_path / "people.csv")
    assert slip in refused.value.message


def test_columns_that_only_resemble_ours_are_passed_over(tmp_path):
    (tmp_path / "people.csv").write_text("bust_cm,waist_cm,wait,sender,night,neck_height,h_hip\n104,90,3,a,b,150,88\n")
    (person,) = read_people(tmp_path / "people.csv")
    assert list(person.measurements.sound) == ["bust_girth", "waist_girth"]
