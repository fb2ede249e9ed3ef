from django.urls import path

from procurement.api import offers, proposals, rfp

patterns = [
    path("vendors/", offers.Vendors.as_view(), name="vendors"),
    path("purchases/<int:purchase_id>/offers/", offers.Offers.as_view(), name="offers"),
    path("offers/<int:offer_id>/", offers.OneOffer.as_view(), name="offer"),
    path("offers/<int:offer_id>/renaming/", offers.Renaming.as_view(), name="offer_renaming"),
    path("offers/<int:offer_id>/revisions/", offers.Revisions.as_view(), name="offer_revisions"),
    path("offers/<int:offer_id>/workbook/", offers.FilledWorkbook.as_view(), name="offer_workbook"),
    path("offers/<int:offer_id>/files/", offers.AnswerFile.as_view(), name="offer_file"),
    path(
        "offers/<int:offer_id>/reconfirmation/",
        offers.AnswersReconfirmation.as_view(),
        name="offer_reconfirmation",
    ),
    path(
        "offers/<int:offer_id>/proposals/", proposals.ProposalFiles.as_view(), name="proposal_files"
    ),
    path(
        "offers/<int:offer_id>/answer-requests/",
        proposals.AnswerRequests.as_view(),
        name="answer_requests",
    ),
    path(
        "proposal-files/<int:proposal_id>/",
        proposals.OneProposalFile.as_view(),
        name="proposal_file",
    ),
    path(
        "proposal-files/<int:proposal_id>/prices/",
        proposals.PriceColumns.as_view(),
        name="proposal_prices",
    ),
    path(
        "proposal-files/<int:proposal_id>/file/",
        proposals.OriginalFile.as_view(),
        name="proposal_download",
    ),
    path(
        "proposal-files/<int:proposal_id>/pages/<int:number>/",
        proposals.PagePicture.as_view(),
        name="proposal_page",
    ),
    path("offers/<int:offer_id>/admission/", offers.Admission.as_view(), name="offer_admission"),
    path("offers/<int:offer_id>/withdrawal/", offers.Withdrawal.as_view(), name="offer_withdrawal"),
    path(
        "offers/<int:offer_id>/reinstatement/",
        offers.Reinstatement.as_view(),
        name="offer_reinstatement",
    ),
    path("offers/<int:offer_id>/link/", rfp.Link.as_view(), name="offer_link"),
    path("offers/<int:offer_id>/link/letter/", rfp.Letter.as_view(), name="link_letter"),
    path(
        "offers/<int:offer_id>/link/reset/", rfp.PassphraseReset.as_view(), name="passphrase_reset"
    ),
    path(
        "offers/<int:offer_id>/evidence-requests/",
        rfp.EvidenceRequests.as_view(),
        name="evidence_requests",
    ),
    path("purchases/<int:purchase_id>/rfp/", rfp.OneRfp.as_view(), name="rfp"),
    path(
        "purchases/<int:purchase_id>/rfp/extension/", rfp.Extension.as_view(), name="rfp_extension"
    ),
    path("purchases/<int:purchase_id>/rfp/opening/", rfp.Opening.as_view(), name="rfp_opening"),
    path("purchases/<int:purchase_id>/rfp/workbook/", rfp.Workbook.as_view(), name="rfp_workbook"),
    path(
        "purchases/<int:purchase_id>/clarifications/",
        rfp.Clarifications.as_view(),
        name="clarifications",
    ),
    path(
        "clarifications/<int:clarification_id>/answer/",
        rfp.ClarificationAnswer.as_view(),
        name="clarification_answer",
    ),
    path(
        "clarifications/<int:clarification_id>/aside/",
        rfp.ClarificationAside.as_view(),
        name="clarification_aside",
    ),
]
