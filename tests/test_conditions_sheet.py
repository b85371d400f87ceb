import datetime

import pytest
from openpyxl import Workbook

from sofcview import InputError
from sofcview.files.conditions import read_conditions

NAMES = ["500C_a", "600C_a", "700C_a"]
CLEAN = "Sample,T (°C),Gas,Ea (eV)\n500C_a,500,0:1,0.74\n600C_a,600,2:1,1.2\n700C_a,700,3:1,1.24\n"
EXPECTED = {"T (°C)": [500, 600, 700], "Gas": [0, 2, 3], "Ea (eV)": [0.74, 1.2, 1.24]}


def numbers(sheet):
    return {h: [c.numbers[name] for name in NAMES] for h, c in sheet.columns.items() if c.numbers}


def read(tmp_path, text, encoding="utf-8", names=NAMES):
    (path := tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
    return read_conditions(path, names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Annealing runs,,,\n,,,\n" + CLEAN + ",,,\nMean,600,,1.06\n",
        CLEAN.replace(",", " , ").replace("C_a", "c a"),
        CLEAN.replace("00,", "00 °C,").replace("0.74", "0.74 ± 0.02"),
        CLEAN.replace(":1", ":01:00"),
        CLEAN.replace("(eV)\n", "(eV)\n400C_a,400,1:1,0.5\n"),
        CLEAN.replace("T (°C),Gas,Ea (eV)", "T,Gas,Ea\n,°C,,[eV]"),
        "\n".join(
            map(",".join, zip(*(line.split(",") for line in CLEAN.splitlines()), strict=True))
        ),
    ],
)
def test_sheets_as_people_save_them_give_the_same_numbers(tmp_path, text, encoding):
    assert numbers(read(tmp_path, text, encoding)) == EXPECTED


def test_a_workbook_with_a_cover_sheet_and_ratios_that_excel_took_for_times(tmp_path):
    book = Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet()
    for row in ([], ["Runs"], [None, "T", "Gas", "Furnace"]):
        sheet.append(row)
    for name, hours in ((500, 0), (600, 2)):
        sheet.append([name, name + 0.5, datetime.time(hours, 1), f"F{hours}"])
    book.save(path := tmp_path / "sheet.xlsx")
    found = read_conditions(path, ["500", "600", "700"])
    assert found.columns["T"].numbers == {"500": 500.5, "600": 600.5}
    assert found.columns["Gas"].texts == {"500": "0:1", "600": "2:1"}
    assert found.columns["Furnace"].numbers is None
    assert found.absent == ["700"]


def test_the_rest_of_the_sheet_settles_a_thousands_mark(tmp_path):
    sheet = read(tmp_path, "Name;T;Ea\n500C_a;1.700;０，７４\n600C_a;900;1,2\n")
    assert [column.numbers["500C_a"] for column in sheet.columns.values()] == [1700, 0.74]


def test_blanks_stay_blank_and_mixed_units_stay_text(tmp_path):
    sheet = read(tmp_path, "Name,Ea,Time\n500C_a,n/a,2 h\n600C_a,1.2,30 min\n700C_a,,1 h\n")
    assert sheet.columns["Ea"].numbers == {"600C_a": 1.2}
    assert sheet.columns["Time"].numbers is None
    assert sheet.column_named("ea") == "Ea"


@pytest.mark.parametrize(
    "text, cause",
    [
        ("Name;T\n500C_a;1,200\n600C_a;900\n", "could mean 1.200 or 1200"),
        ("Name;T\n500C_a;1,2\n600C_a;0.9\n", "point and with a comma"),
        ("Name,Ea\n500C_a,0,74\n600C_a,1,2\n", "no heading"),
        (CLEAN + "500C_a,550,0:1,0.8\n", "two rows"),
        (CLEAN.partition("\n")[2], "headings"),
        ("Name,T\nx,1\n", "no column names the conditions"),
    ],
)
def test_an_ambiguous_sheet_names_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"sheet\.csv: .*{cause}"):
        read(tmp_path, text)


def test_a_word_among_numbers_is_named(tmp_path):
    assert read(tmp_path, CLEAN).stray_words() == []
    (message,) = read(tmp_path, CLEAN.replace("0.74", "about 0.74")).stray_words()
    assert "'about 0.74' under 'Ea (eV)'" in message
