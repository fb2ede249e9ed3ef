"""The pages of an attached PDF or scan, as pictures. A browser never opens the vendor's file."""

import io

from django.http import FileResponse

from core.errors import DomainError
from procurement.models.proposals import ProposalFile
from sheets import SheetError, documents


def picture(proposal: ProposalFile, number: int) -> FileResponse:
    if not 1 <= number <= proposal.contents.pages:
        raise DomainError(f"{proposal} has no page {number} to draw.")
    with proposal.file.content.open("rb") as file:
        data = file.read()
    try:
        drawn = documents.draw_page(data, number)
    except SheetError as error:
        raise DomainError(f"Page {number} of {proposal} was not drawn. {error.message}") from error
    return FileResponse(io.BytesIO(drawn), content_type="image/jpeg")
