from benchmarks.proposals import rates
from procurement.rules.proposals import passages
from procurement.selectors import defaults, proposals
from sheets import document_process


def found(text, kind="txt"):
    blocks = document_process.read(rates.written(text, kind), f"offer.{kind}").blocks
    return {
        each.key: each.value
        for each in passages.find(blocks, defaults.bank(), proposals.vocabulary())
    }


def test_a_sentence_is_suggested_whole_so_that_its_meaning_is_kept():
    text = "Prices are exclusive of tax. No data is stored in Ireland. We have 12 rigs."

    assert found(text) == {"residency": "No data is stored in Ireland."}


def test_a_row_gives_its_answer_and_a_bare_figure_gives_none():
    text = "Data residency | Ireland\nRejection on a similar programme | 12%"

    assert found(text, "xlsx") == {"residency": "Ireland"}


def test_a_subject_that_is_discussed_at_length_is_left_to_a_person():
    text = "Video is stored in Ohio. Labels are kept in Peru. Backups are held in Chile."

    assert found(text) == {}
