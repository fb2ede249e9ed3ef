import pytest

import sheets
from pilots.rules import review_sheets

EPISODES = [(1, 1, "007"), (2, 1, "-a"), (3, 1, "twice"), (4, 2, "twice")]


def matched(*rows):
    content = sheets.write_csv(["Episode", "Batch", "Usable"], rows)
    table = sheets.read(content, review_sheets.AUDIT)
    return list(review_sheets.matched(table, EPISODES, "the sample"))


def test_an_episode_is_found_by_the_name_that_a_spreadsheet_leaves():
    assert matched(["7", "", "yes"], ["-a", "", "no"], ["twice", 2, "no"]) == [1, 2, 4]


def test_a_name_that_two_batches_use_needs_its_batch():
    with pytest.raises(sheets.SheetError, match="Several batches hold twice"):
        matched(["twice", "", "yes"])
