from django.urls import path

from procurement.api import banks

ASKED = "purchases/<int:purchase_id>/questions/"

patterns = [
    path(ASKED, banks.Asked.as_view(), name="questions"),
    path(f"{ASKED}import/", banks.AskedImport.as_view(), name="questions_import"),
    path(f"{ASKED}sheet/", banks.AskedSheet.as_view(), name="questions_sheet"),
    path("standard-banks/", banks.StandardBanks.as_view(), name="standard_banks"),
    path(
        "standard-banks/<slug:name>/sheet/",
        banks.StandardBankSheet.as_view(),
        name="standard_bank_sheet",
    ),
    path("banks/", banks.Banks.as_view(), name="banks"),
    path("banks/import/", banks.BankImport.as_view(), name="bank_import"),
    path("banks/<int:bank_id>/", banks.OneBank.as_view(), name="bank"),
    path("banks/<int:bank_id>/sheet/", banks.BankSheet.as_view(), name="bank_sheet"),
]
