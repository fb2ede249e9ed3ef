"""Keeps the modules of earlier releases importable under their old names, with a warning.

Each package imports this one, so that it is in place before any of their modules is asked for.
"""

import importlib
import pkgutil
import sys
import warnings
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "core.accounts": "core.auth.adapters",
    "core.attempts": "core.auth.attempts",
    "core.cache": "core.backends.cache",
    "core.logs": "core.backends.logs",
    "core.middleware": "core.http.middleware",
    "core.proof": "core.auth.reauthentication",
    "core.ranges": "core.http.ranges",
    "core.rates": "core.auth.rate_limits",
    "core.storage": "core.backends.storage",
    "core.storage_s3": "core.backends.storage_s3",
    "core.triggers": "core.db.triggers",
    "core.uploads": "core.http.uploads",
    "core.views.errors": "core.http.error_pages",
    "core.views.http": "core.http.requests",
    "decisions.bundles": "decisions.exports.bundles",
    "decisions.candidates": "decisions.selectors.candidates",
    "decisions.checking": "decisions.services.verification",
    "decisions.contents": "decisions.selectors.decision_content",
    "decisions.dealings": "decisions.selectors.vendor_history",
    "decisions.keys": "decisions.exports.keys",
    "decisions.printing": "decisions.exports.printing",
    "decisions.trail": "decisions.exports.trail",
    "inspection.archives": "inspection.files.archives",
    "inspection.channels": "inspection.signals.channels",
    "inspection.delivery": "inspection.steps.listing",
    "inspection.detection": "inspection.steps.detection",
    "inspection.facts": "inspection.reports.facts",
    "inspection.flow": "inspection.vision.flow",
    "inspection.judging": "inspection.steps.judging",
    "inspection.lag": "inspection.vision.lag",
    "inspection.lag_calibration": "inspection.checks.lag_calibration",
    "inspection.manifest": "inspection.steps.checksums",
    "inspection.measuring": "inspection.steps.measuring",
    "inspection.memory": "inspection.worker.memory",
    "inspection.movement": "inspection.signals.movement",
    "inspection.pictures": "inspection.vision.pictures",
    "inspection.playback": "inspection.steps.playback",
    "inspection.readers.yaml_text": "inspection.files.yaml_text",
    "inspection.report": "inspection.reports.report",
    "inspection.running": "inspection.steps.running",
    "inspection.spans": "inspection.signals.spans",
    "inspection.summary": "inspection.reports.summary",
    "inspection.workers": "inspection.worker.client",
    "pilots.breakdown": "pilots.selectors.unit_costs",
    "pilots.conditions": "pilots.selectors.conditions",
    "pilots.explorer": "pilots.selectors.episodes",
    "pilots.imports": "pilots.selectors.imported_evidence",
    "pilots.inspecting": "pilots.selectors.inspection_status",
    "pilots.orders": "pilots.selectors.orders",
    "pilots.playback": "pilots.selectors.playback",
    "pilots.probes": "pilots.selectors.policy_trials",
    "pilots.review": "pilots.selectors.review",
    "pilots.review_gates": "pilots.selectors.review_gates",
    "pilots.review_progress": "pilots.selectors.review_progress",
    "pilots.review_quality": "pilots.selectors.review_quality",
    "pilots.review_queue": "pilots.selectors.review_queue",
    "pilots.review_urls": "pilots.urls.review",
    "pilots.rules.papers": "pilots.rules.compliance_fields",
    "pilots.side_by_side": "pilots.selectors.side_by_side",
    "pilots.vendor_report": "pilots.exports.vendor_report",
    "procurement.answers": "procurement.selectors.answers",
    "procurement.bank_files": "procurement.exports.bank_files",
    "procurement.bidding": "procurement.selectors.rfp_status",
    "procurement.comparison": "procurement.selectors.comparison",
    "procurement.comparison_sheet": "procurement.exports.comparison_sheet",
    "procurement.cost_bars": "procurement.rules.cost_bars",
    "procurement.costs": "procurement.selectors.costs",
    "procurement.defaults": "procurement.selectors.defaults",
    "procurement.gate_files": "procurement.exports.gate_files",
    "procurement.gate_reviews": "procurement.selectors.gate_reviews",
    "procurement.licences": "procurement.selectors.licences",
    "procurement.offer_events": "procurement.selectors.offer_events",
    "procurement.red_flags": "procurement.selectors.red_flags",
    "procurement.spec_files": "procurement.exports.spec_files",
    "procurement.stages": "procurement.progress.steps",
    "procurement.standing": "procurement.selectors.offer_eligibility",
    "procurement.workbooks": "procurement.exports.workbooks",
    "scorecards.grounds": "scorecards.selectors.mark_evidence",
    "scorecards.marking": "scorecards.selectors.marking",
    "scorecards.presets": "scorecards.selectors.presets",
    "scorecards.ranking": "scorecards.selectors.ranking",
    "scorecards.results": "scorecards.selectors.results",
    "scorecards.turnout": "scorecards.selectors.round_status",
    "scorecards.workbook": "scorecards.exports.workbook",
    "tengate.account_commands": "tengate.command_helpers.accounts",
    "tengate.broker": "tengate.serving.broker",
    "tengate.health": "tengate.serving.health",
    "tengate.oidc": "tengate.configuration.oidc",
    "tengate.overview": "tengate.dashboard.overview",
    "tengate.portal.door": "tengate.portal.authentication",
    "tengate.portfolio": "tengate.dashboard.portfolio",
    "tengate.recovery.console": "tengate.command_helpers.console",
    "tengate.schema": "tengate.recovery.migrating",
    "tengate.serving.signs_of_life": "tengate.serving.liveness",
    "tengate.sheet_options": "tengate.command_helpers.sheet_options",
    "tengate.startup": "tengate.command_helpers.startup",
    "tengate.summaries": "tengate.dashboard.summaries",
    "tengate.waiting_mail": "tengate.dashboard.waiting_mail",
    "tengate.workspace": "tengate.configuration.workspace",
}
#: The names that a module had at its old path. "module:name" is one that went to another module.
RENAMED = {
    "decisions.bundles": {"of": "bundle_file"},
    "decisions.candidates": {"of": "from_basis"},
    "decisions.checking": {"Checked": "CheckedPdf"},
    "decisions.contents": {"Present": "CurrentPurchase", "happening": "recorded_event"},
    "decisions.dealings": {"of": "dealings"},
    "decisions.printing": {"Room": "FirstPageLimits"},
    "inspection.measuring": {
        "ROW_STEPS": "inspection.worker.source:ROW_STEPS",
        "Source": "inspection.worker.source:Source",
        "UNMEASURABLE": "inspection.worker.source:UNMEASURABLE",
    },
    "inspection.playback": {
        "PREVIEW_WIDTH": "inspection.worker.previews:PREVIEW_WIDTH",
        "preview": "inspection.worker.previews:preview",
        "signals": "inspection.worker.previews:signals",
    },
    "inspection.workers": {"serve": "inspection.worker.server:serve"},
    "pilots.breakdown": {"Breakdown": "CostBreakdown", "of": "cost_breakdown"},
    "pilots.inspecting": {
        "Counted": "EpisodeCount",
        "Inspection": "InspectionStatus",
        "of": "status",
    },
    "pilots.orders": {"Line": "OrderedLot", "of": "offer_order"},
    "pilots.probes": {"Probe": "TrialComparison", "of": "comparisons"},
    "pilots.review_progress": {"of": "progress_for"},
    "pilots.side_by_side": {"of": "compare"},
    "procurement.answers": {"Line": "AnswerLine", "of": "offer_answers"},
    "procurement.comparison": {"of": "traced_requirements"},
    "procurement.costs": {"of": "offer_costing"},
    "procurement.gate_reviews": {"Line": "GateLine", "Review": "GateReview", "of": "gate_review"},
    "procurement.licences": {"of": "open_datasets"},
    "procurement.offer_events": {"of": "recorded_entries"},
    "procurement.red_flags": {"Line": "FlagLine", "of": "flag_lines"},
    "procurement.standing": {"Standing": "Eligibility", "of": "eligibility"},
    "scorecards.grounds": {"Grounds": "MarkEvidence", "of": "evidence_for"},
    "scorecards.ranking": {"of": "scored_offers"},
    "scorecards.results": {"Line": "CriterionResult", "Given": "OpenedMark", "of": "offer_result"},
    "scorecards.turnout": {"Seat": "ScorerStatus", "Turnout": "RoundStatus", "of": "status"},
}


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        """Puts the moved module itself in the placeholder's place, so that patching it works."""
        old, new = module.__name__, MOVED[module.__name__]
        warnings.warn(f"{old} has moved to {new}.", DeprecationWarning, stacklevel=2)
        moved = sys.modules[old] = importlib.import_module(new)
        for name, now in RENAMED.get(old, {}).items():
            setattr(moved, name, pkgutil.resolve_name(now if ":" in now else f"{new}:{now}"))


sys.meta_path.append(_OldPaths())
