"""The OpenAPI schema, with its operations under the headings of a purchase's stages."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Download

#: Each heading, with what it holds and how its modules' names start. The longest start wins.
TAGS = {
    "Purchases": (
        "Settings, team, stages, audit chain and jobs.",
        ("procurement.api.", "tengate.api.overview", "decisions.api.new_purchases"),
    ),
    "Planning": (
        "Calculators that store nothing, and the licences of open datasets.",
        ("procurement.api.planning", "procurement.api.licences"),
    ),
    "Specs": ("Drafts, published versions and comments.", ("procurement.api.spec",)),
    "Questions": ("What vendors are asked, and banks of questions.", ("procurement.api.banks",)),
    "Criteria": ("Required gates, rubrics and their lock.", ("scorecards.api.criteria",)),
    "RFP": ("Issuing and opening it, vendors' links and questions.", ("procurement.api.rfp",)),
    "Offers": ("Vendors and their answers.", ("procurement.api.offers",)),
    "Gates": (
        "Results, evidence and red flags.",
        ("procurement.api.gates", "procurement.api.flags"),
    ),
    "Costs": ("All-in cost, and offers side by side.", ("procurement.api.costs",)),
    "Scoring": ("Blind marks, reconciliation, ranking and the shortlist.", ("scorecards.",)),
    "Deliveries": ("Samples and pilots: plans, uploads, inspection and episodes.", ("pilots.",)),
    "Pilot evidence": (
        "Policy trials, label audits, loader time and waivers.",
        ("pilots.api.evidence",),
    ),
    "Review": ("People's verdicts on a sample of episodes.", ("pilots.api.review",)),
    "Decisions": ("Proposals, signatures and debriefs.", ("decisions.",)),
    "Records": ("Sealed records, errata and verification.", ("decisions.api.records",)),
    "Lots": ("Deliveries under a contract.", ("pilots.api.lots",)),
    "Invoices": ("Invoices, their match against accepted lots, and spend.", ("billing.",)),
    "Training": ("Training sets, probes and training runs.", ("training.",)),
    "Portfolio": (
        "Spend, and each vendor's track record.",
        ("tengate.api.portfolio",),
    ),
    "Comments": ("On offers, gates and episodes, with mentions.", ("messaging.api.comments",)),
    "Webhooks": ("Signed webhooks and Slack messages.", ("messaging.api.webhooks",)),
    "People": ("Accounts, and their administration.", ("tengate.", "core.")),
}


class Generator(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        schema = super().get_schema(request, public)
        starts = {start: tag for tag, (_, modules) in TAGS.items() for start in modules}
        for path in schema["paths"].values():
            for operation in path.values():
                [module] = operation["tags"]
                operation["tags"] = [starts[max(filter(module.startswith, starts), key=len)]]
        tags = [{"name": tag, "description": text} for tag, (text, _) in TAGS.items()]
        return schema | {"tags": tags}


@cache
def document() -> dict[str, Any]:
    """The same for everybody, and slow to work out."""
    return Generator().get_schema(public=True)


@extend_schema(exclude=True)
class Schema(Download):
    permission_classes = [AllowAny]

    def get(self, request: Request) -> Response:
        return Response(document())
