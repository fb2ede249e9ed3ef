from django.urls import path

from procurement.views import library, questions

ASKED = "purchases/<int:purchase_id>/questions/"
BANK = "library/banks/<int:bank_id>/"
STANDARD = "library/standard-banks/<slug:name>/"

patterns = [
    path(ASKED, questions.asked, name="questions"),
    path(f"{ASKED}choose/", questions.choose, name="questions_choose"),
    path(f"{ASKED}edit/", questions.edit, name="questions_edit"),
    path(f"{ASKED}arrange/", questions.arrange, name="questions_arrange"),
    path(f"{ASKED}replace/", questions.replace, name="questions_replace"),
    path(f"{ASKED}sheet/", questions.workbook, name="questions_sheet"),
    path(f"{ASKED}copy/", library.copy, name="questions_copy"),
    path("library/", library.library, name="library"),
    path("library/banks/import/", library.import_bank, name="bank_import"),
    path(BANK, library.bank, name="bank"),
    path(f"{BANK}choose/", questions.choose, name="bank_choose"),
    path(f"{BANK}edit/", questions.edit, name="bank_edit"),
    path(f"{BANK}arrange/", questions.arrange, name="bank_arrange"),
    path(f"{BANK}replace/", questions.replace, name="bank_replace"),
    path(f"{BANK}sheet/", library.workbook, name="bank_sheet"),
    path(f"{BANK}copy/", library.copy, name="bank_copy"),
    path(f"{BANK}rename/", library.rename, name="bank_rename"),
    path(f"{BANK}delete/", library.delete, name="bank_delete"),
    path(STANDARD, library.bank, name="standard_bank"),
    path(f"{STANDARD}sheet/", library.workbook, name="standard_bank_sheet"),
    path(f"{STANDARD}copy/", library.copy, name="standard_bank_copy"),
]
