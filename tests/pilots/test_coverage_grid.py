import re
from html import unescape

from core.services import sheet_files
from pilots.rules import tables
from pilots.selectors import coverage_grid
from pilots.services import batches
from tests.pilots import build, review_build

ROWS = [
    "a,3600,yes,fold & stack,Leeds,ann",
    "b,10800,yes,fold & stack,Leeds,bo",
    "c,3600,yes,fold & stack,Porto,ann",
    "d,7200,yes,pour,Leeds,ann",
    "e,3600,no,pour,Porto,ann",
    "f,3600,yes,pour,,bo",
]


def pilot_with(cast, rows):
    pilot = build.planned(cast, build.offer(cast))
    file = review_build.sheet("episode_id,duration_s,usable,task,site,operator", rows, "qa.csv")
    episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batches.add_sheet(actor=cast.lead, delivery=pilot, episodes=episodes, file=file)
    return build.settled(pilot)


def test_cells_hold_usable_hours_and_lead_to_their_episodes(cast, web):
    client = web(cast.viewer)
    page = client.get(f"{pilot_with(cast, ROWS).get_absolute_url()}breakdown/")
    grid = page.context["grid"]
    assert grid.columns == ["Leeds", "Porto", "Not given"]
    assert {row.label: [(cell.hours, cell.shade) for cell in row.cells] for row in grid.rows} == {
        "fold & stack": [(4, 4), (1, 1), (0, 0)],
        "pour": [(2, 2), (0, 0), (1, 1)],
    }
    assert (grid.column_hours, grid.hours) == ([6, 1, 1], 8)
    links = re.findall(r'href="([^"]+outcome=usable)"', page.text)
    found = [[each.name for each in client.get(unescape(url)).context["page"]] for url in links]
    assert found == [["a", "b"], ["c"], ["d"]]


def test_the_axes_can_be_chosen_but_not_the_tasks_that_a_reviewer_must_audit(cast, web):
    url = f"{pilot_with(cast, ROWS).get_absolute_url()}breakdown/?rows=operator&columns=task"
    seen, blind = web(cast.viewer).get(url), web(cast.reviewer).get(url)
    assert (seen.context["grid"].down, seen.context["grid"].across) == ("operator", "task")
    assert (blind.context["grid"].down, blind.context["grid"].across) == ("operator", "site")
    assert "fold &amp; stack" in seen.text
    assert "fold &amp; stack" not in blind.text


def test_many_names_are_gathered_without_losing_an_hour(cast):
    pilot = pilot_with(cast, [f"e{n},3600,yes,task {n},site {n % 10},ann" for n in range(150)])
    grid = coverage_grid.grid(pilot, pilot.tally)
    assert (len(grid.rows), len(grid.columns)) == (13, 9)
    assert (grid.rows[-1].label, grid.rows[-1].hours, grid.hours) == ("Others", 138, 150)
