"""The ranking as a spreadsheet. It holds confirmed marks only, as the record does."""

import io

from django.http import FileResponse

from core.http.requests import attachment
from procurement.models import Purchase
from scorecards.rules.record import ScoredOffer
from scorecards.rules.report import RankingReport
from scorecards.rules.rubric import SCALE, Rubric
from scorecards.selectors import ranking
from sheets import Tab, write_xlsx


def download(purchase: Purchase, rubric: Rubric) -> FileResponse:
    report = ranking.report(purchase, rubric)
    tabs = (
        _ranking(purchase, rubric, report),
        _agreed(rubric, report),
        _blind(report),
        _rubric(rubric),
    )
    return attachment(io.BytesIO(write_xlsx(*tabs)), "ranking.xlsx")


def _ranking(purchase: Purchase, rubric: Rubric, report: RankingReport) -> Tab:
    title = [str(purchase), "Each criterion adds its weight × the agreed mark / 5."]
    if report.provisional:
        title.append("Provisional: not every offer has confirmed marks.")
    return Tab(
        "Ranking",
        ["Rank", "Vendor", "Total", "Standing", "Shortlisted", *(c.name for c in rubric.scored)],
        [
            [
                o.rank,
                o.vendor,
                o.total,
                _standing(o),
                o.shortlisted,
                *(x.contribution for x in o.lines),
            ]
            for o in report.offers
        ],
        title=title,
    )


def _standing(offer: ScoredOffer) -> str:
    if offer.disqualified:
        return f"Disqualified. {'. '.join(offer.disqualified)}."
    return offer.pending or ("Tied" if offer.tied else "Ranked")


def _agreed(rubric: Rubric, report: RankingReport) -> Tab:
    return Tab(
        "Agreed marks",
        [
            "Vendor",
            "Criterion",
            "Weight",
            "Mark",
            "Points",
            "Flags",
            "Reason",
            "Comment for the vendor",
            "Deadlock settled by",
        ],
        [
            [
                offer.vendor,
                x.name,
                rubric.weights[x.criterion],
                x.agreed,
                x.contribution,
                "; ".join(x.flags),
                x.reason,
                x.comment,
                x.ruled_by,
            ]
            for offer in report.offers
            for x in offer.lines
        ],
    )


def _blind(report: RankingReport) -> Tab:
    return Tab(
        "Blind marks",
        ["Vendor", "Criterion", "Scorer", "Mark", "Note"],
        [
            [offer.vendor, line.name, given.scorer, given.mark, given.note]
            for offer in report.offers
            for line in offer.lines
            for given in line.given
        ],
    )


def _rubric(rubric: Rubric) -> Tab:
    return Tab(
        "Rubric",
        ["Criterion", "Weight", "Knock-out under", *(f"Mark {mark}" for mark in SCALE)],
        [[item.name, item.weight, item.knock_out, *item.levels] for item in rubric.scored],
    )
