"""`chart` and `table` blocks, through the command."""

import openpyxl

SALES = """\
region,year,units,revenue
North,2026,12,$100.50
South,2026,7,$40.00
North,2026,3,$9.50
Total,,22,$150.00
"""


def block(kind, *lines):
    return "\n".join([f"```{kind}", *lines, "```\n\n"])


def cells(file):
    lines = [line for line in file.read_text(encoding="utf-8").splitlines() if line.startswith("|")]
    return [[cell.strip(" *").replace("\\", "") for cell in line.split("|")[1:-1]] for line in lines]


def test_a_query_is_run_again_when_its_data_changes(project):
    query = "query: select region, sum(revenue) as revenue from data group by 1"
    files = {
        "raw/sales.csv": SALES,
        "wiki/a.md": block("table", "data: raw/sales.csv", query, "totals: true"),
    }
    rows = cells(project.bake("md", files))
    assert rows[2:] == [["North", "$110.00"], ["South", "$40.00"], ["Total", "$150.00"]]
    rows = cells(project.bake("md", {"raw/sales.csv": "region;revenue\nEast;1,50 €\n"}))
    assert rows[2:] == [["East", "€1.50"], ["Total", "€1.50"]]


def test_without_a_query_no_database_is_loaded(project):
    page = block("chart", "data: sales.csv", "y: Units, revenue") + block(
        "table", "data: sales.csv", "totals: yes"
    )
    project.write({"raw/sales.csv": SALES, "a.md": page})
    done = project.run("export", "a.md", "--to", "md", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "chardet" in done.stderr
    assert "duckdb" not in done.stderr
    rows = cells(project / "outputs/a/a.md")
    assert (rows[0], rows[-1]) == (["region", "units", "revenue"], ["Total", "", "22", "$150.00"])


def test_sheets_can_be_chosen_and_joined(project):
    book = openpyxl.Workbook()
    for name, rows in {"Q3": [["k", "n"], ["a", 2]], "Price list": [["k", "p"], ["a", 5]]}.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(project / "book.xlsx")
    query = 'query: select k, n * p as cost from data join "Price list" using (k)'
    assert cells(project.bake("md", block("table", "data: book.xlsx#q3", query)))[2] == ["a", "10"]


def test_a_block_can_settle_what_the_file_leaves_unclear(project):
    page = block("table", "data: d.csv", "dates: day-first", "decimal: comma")
    rows = cells(project.bake("md", {"d.csv": "on;n\n01/02/2026;1.234\n", "wiki/a.md": page}))
    assert rows[2] == ["2026-02-01", "1,234"]


def test_every_mistake_is_given_at_its_line(project):
    data = "data: raw/sales.csv"
    pages = {
        "a": block(
            "table", data, "query: |", "  select region,", "    sum(revenu)", "  from data group by 1"
        ),
        "b": block("chart", data, "x: region", "y: unit"),
        "c": block("chart", data, "y: region"),
        "d": block("table", "title: T", "data: raw/none.csv"),
        "e": block("table", data, "qeury: select 1"),
        "f": block("table", f"{data}#Q3"),
        "g": block("chart", data, "type: pie", "y: [units, revenue]"),
        "h": block("table", data, "totals: {region: sum}"),
    }
    project.write({"raw/sales.csv": SALES} | {f"wiki/{name}.md": text for name, text in pages.items()})
    errors = project.run("export", "wiki", "--to", "md", status=1).stderr
    for expected in (
        'wiki/a.md:5: bad query: no column named "revenu"',
        "region, year, units, revenue",
        'wiki/b.md:4: no column named "unit"\n  hint: did you mean "units"?',
        'wiki/c.md:3: column "region" holds "North", not numbers',
        'wiki/d.md:3: no data file named "raw/none.csv"',
        'wiki/e.md:3: unknown key "qeury"',
        'wiki/f.md:2: raw/sales.csv has no sheet or table named "Q3"',
        "wiki/g.md:4: a pie shows one column",
        'wiki/h.md:3: column "region" holds',
    ):
        assert expected in errors
