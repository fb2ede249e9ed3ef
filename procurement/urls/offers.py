from django.urls import path

from procurement.views import entry, links, offers, participation, proposals, rfp

patterns = [
    path("purchases/<int:purchase_id>/offers/", offers.listing, name="offers"),
    path("purchases/<int:purchase_id>/rfp/issue/", rfp.issue, name="rfp_issue"),
    path("purchases/<int:purchase_id>/rfp/extend/", rfp.extend, name="rfp_extend"),
    path("purchases/<int:purchase_id>/rfp/open/", rfp.open_offers, name="rfp_open"),
    path("purchases/<int:purchase_id>/rfp/workbook/", entry.export_workbook, name="rfp_workbook"),
    path("purchases/<int:purchase_id>/clarifications/", rfp.questions, name="clarifications"),
    path("clarifications/<int:clarification_id>/", rfp.answer, name="clarification_answer"),
    path("clarifications/<int:clarification_id>/aside/", rfp.set_aside, name="clarification_aside"),
    path("offers/<int:offer_id>/", offers.offer, name="offer"),
    path("offers/<int:offer_id>/contact/", offers.contact, name="offer_contact"),
    path("offers/<int:offer_id>/rename/", offers.rename, name="offer_rename"),
    path("offers/<int:offer_id>/remove/", offers.remove, name="offer_remove"),
    path("offers/<int:offer_id>/enter/", entry.enter, name="offer_enter"),
    path("offers/<int:offer_id>/enter/discard/", entry.discard_draft, name="offer_discard_draft"),
    path("offers/<int:offer_id>/import/", entry.import_workbook, name="offer_import"),
    path("offers/<int:offer_id>/attach/", proposals.attach, name="offer_attach"),
    path(
        "offers/<int:offer_id>/request-answers/", proposals.request_answers, name="answer_request"
    ),
    path("proposal-files/<int:proposal_id>/", proposals.original, name="proposal_download"),
    path("proposal-files/<int:proposal_id>/remove/", proposals.remove, name="proposal_remove"),
    path(
        "proposal-files/<int:proposal_id>/pages/<int:number>/", proposals.page, name="proposal_page"
    ),
    path(
        "proposal-files/<int:proposal_id>/tables/<int:number>/",
        proposals.prices,
        name="proposal_prices",
    ),
    path("offers/<int:offer_id>/reconfirm/", entry.reconfirm, name="offer_reconfirm"),
    path("offers/<int:offer_id>/admit/", participation.admit, name="offer_admit"),
    path("offers/<int:offer_id>/withdraw/", participation.withdraw, name="offer_withdraw"),
    path("offers/<int:offer_id>/reinstate/", participation.reinstate, name="offer_reinstate"),
    path("offers/<int:offer_id>/request-evidence/", rfp.request_evidence, name="evidence_request"),
    path("offers/<int:offer_id>/link/", links.link, name="offer_link"),
    path("offers/<int:offer_id>/link/revoke/", links.revoke, name="link_revoke"),
    path("offers/<int:offer_id>/link/reset/", links.reset_passphrase, name="passphrase_reset"),
    path("evidence/<int:evidence_id>/", offers.evidence, name="evidence_download"),
]
