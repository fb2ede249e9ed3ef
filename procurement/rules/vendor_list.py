"""A pasted list of vendors: one a line, as a spreadsheet or an email has them."""

import csv
import re
from dataclasses import dataclass

from core.errors import DomainError

MAX_VENDORS = 50
_ADDRESS = re.compile(r"<?([^\s<>,;\"]*@[^\s<>,;\"]*)>?")
#: After a comma, these continue the company's name.
_LEGAL_FORM = re.compile(r"(inc|llc|llp|ltd|limited|corp|co|plc|gmbh|ag|s\.?a|b\.?v)\.?", re.I)
_HEADINGS = {"vendor", "vendors", "company", "supplier", "name"}


@dataclass(frozen=True)
class ListedVendor:
    name: str
    contact_name: str = ""
    contact_email: str = ""


def parse(text: str) -> list[ListedVendor]:
    """Each line is the vendor, then perhaps a contact's name and address, in either order."""
    found: list[ListedVendor] = []
    for number, line in enumerate(text.splitlines(), start=1):
        addresses = _ADDRESS.findall(line)
        cells = _cells(_ADDRESS.sub("", line))
        if not addresses and (not cells or (not found and cells[0].lower() in _HEADINGS)):
            continue
        if not cells:
            raise DomainError.at("vendors", f"Line {number} has no vendor's name.")
        if len(cells) > 2 or len(addresses) > 1:
            raise DomainError.at(
                "vendors",
                f"Line {number} has more than a vendor, a contact and an email. "
                "Put a name that has a comma in double quotes.",
            )
        found.append(ListedVendor(cells[0], "".join(cells[1:]), "".join(addresses)))
    return found


def _cells(line: str) -> list[str]:
    delimiter = next((each for each in "\t;" if each in line), ",")
    cells: list[str] = []
    for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []):
        words = " ".join(cell.split())
        if delimiter == "," and len(cells) == 1 and _LEGAL_FORM.fullmatch(words):
            cells[0] += f", {words}"
        elif words:
            cells.append(words)
    return cells
