"""How `typing_count` gets a vendor's emailed proposal into its offer."""

from pathlib import Path

import yaml
from playwright.sync_api import FilePayload, Page, expect

from procurement.rules.questions import Kind
from procurement.selectors import defaults
from tests.procurement import offer_steps
from tests.procurement.build import ANSWERS

#: Each vendor's wording and format.
FILES = (
    ("letter", "pdf"),
    ("table", "xlsx"),
    ("notes", "eml"),
    ("letter", "docx"),
    ("table", "pdf"),
)
#: The 46 fields of the first release's questions, but for the prices of simple and complex tasks.
STATED = ANSWERS | {
    "rejection_hours": "2400",
    "rejection_programme": "Shelf picking on a UR5e, January to June",
    "label_sample": "1500",
    "label_method": "Drawn and relabelled by the customer",
    "sync_method": "An LED flashed in view of each camera",
    "language_rate": "9",
    "subtask_rate": "12",
    "mask_rate": "20",
    "storage_share": "4",
    "setup_fee": "2500",
    "egress_payer": "The buyer",
    "egress_price": "90",
    "licence_chain": "Operators assign their rights to us by contract",
    "reuse_terms": "Exclusive without a time limit",
    "pilot_price": "2200",
    "pilot_lead_time": "14",
}


def enter(page: Page, vendor: str, number: int) -> None:
    """Accepts what is suggested, then types whatever is missing or differs."""
    if not page.get_by_role("heading", name=f"{vendor} · Enter the offer").count():
        offer_steps.open_offers(page)
        page.get_by_role("link", name=f"Enter answers from {vendor}").click()
    record = page.get_by_role("button", name="Record the offer")
    page.get_by_label("The vendor's proposal").set_input_files(_proposal(vendor, number))
    page.get_by_role("button", name="Attach and read").click()
    expect(page.get_by_role("main")).to_contain_text("Suggested answers", timeout=60_000)
    page.wait_for_load_state()
    page.get_by_role("button", name="Accept all").click()
    _clear_what_was_not_stated(page)
    offer_steps.fill_answers(page, {k: v for k, v in STATED.items() if not _quotes(page, k)})
    onward = page.get_by_role("button", name="Record and go to")
    (onward if onward.count() else record).click()
    expect(page.get_by_text(f"The offer from {vendor} is recorded.")).to_be_visible()
    page.wait_for_load_state()


def _quotes(page: Page, key: str) -> bool:
    """Whether an answer in words already holds the whole of what the vendor stated."""
    if defaults.standard_parts()[key].kind != Kind.TEXT:
        return False
    entered = page.locator(f"[name='answer-{key}']").input_value()
    return str(STATED[key]).lower() in entered.lower()


def _proposal(vendor: str, number: int) -> FilePayload:
    from benchmarks.proposals import rates

    wording, kind = FILES[number]
    text = yaml.safe_load(Path(__file__).with_name("typing_proposals.yaml").read_text())[wording]
    content = rates.written(text.format(vendor=vendor), kind)
    return {"name": f"offer.{kind}", "mimeType": "application/octet-stream", "buffer": content}


def _clear_what_was_not_stated(page: Page) -> None:
    for part in defaults.bank().parts:
        fields = page.locator(f"[name='answer-{part.key}']")
        if part.kind == Kind.CHOICES:
            for option in set(part.options) - set(STATED[part.key]):
                fields.and_(page.get_by_label(option, exact=True)).uncheck()
        elif part.key not in STATED:
            fields.fill("")
