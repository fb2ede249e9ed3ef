"""A training set's downloads: the dataset, the manifest and the dataset card."""

import io
from collections.abc import Mapping

from django.http import Http404, HttpResponse, HttpResponseBase
from django.utils.text import slugify

from core.errors import DomainError
from core.http.ranges import RANGE
from core.http.requests import attachment
from inspection.export import manifest_sheet
from inspection.export.card import card
from inspection.export.output_folder import CARD, SUMS
from sheets.words import count
from training.exports.tar_file import TarFile
from training.models import TrainingSet
from training.selectors import withdrawals

BLOCK_BYTES = 1 << 20


def file_name(training_set: TrainingSet) -> str:
    return slugify(f"{str(training_set.offer)[:40]} {training_set.title}")


def dataset(training_set: TrainingSet, headers: Mapping[str, str]) -> HttpResponseBase:
    """A tar. `headers` are the request's, which may ask for the rest of it."""
    if not (training_set.manifest and training_set.has_files):
        raise DomainError(f"{training_set.title} has no files to download.")
    if withdrawn := withdrawals.held(training_set.offer).filter(training_set=training_set).count():
        raise DomainError(
            f"{training_set.title} holds {count(withdrawn, 'episode')} whose consent was "
            "withdrawn, so it cannot be downloaded. Make it again without them."
        )
    folder, name = training_set.folder, file_name(training_set)
    try:
        listed = [line.partition("  ")[2] for line in (folder / SUMS).read_text().splitlines()]
        tar = TarFile(folder, [CARD, SUMS, *listed], name)
    except OSError as error:
        raise DomainError(f"Some files of {training_set.in_words} are missing.") from error
    tag, wanted = f'"{training_set.manifest.sha256}"', RANGE.fullmatch(headers.get("Range", ""))
    resumes = wanted and not wanted[2] and headers.get("If-Range", tag) == tag
    first = int(wanted[1]) if wanted and resumes else 0
    if first >= tar.size:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{tar.size}"})
    tar.seek(first)
    response = attachment(io.BufferedReader(tar, BLOCK_BYTES), f"{name}.tar")
    response["Accept-Ranges"], response["ETag"] = "bytes", tag
    if resumes:
        response.status_code = 206
        response["Content-Range"] = f"bytes {first}-{tar.size - 1}/{tar.size}"
    return response


def manifest(training_set: TrainingSet, extension: str) -> HttpResponseBase:
    if not training_set.manifest or extension not in ("json", "csv", "xlsx"):
        raise Http404
    name = f"{file_name(training_set)}-manifest.{extension}"
    file = training_set.manifest.content.open("rb")
    if extension == "json":
        return attachment(file, name)
    with file:
        return attachment(io.BytesIO(manifest_sheet.sheet(file, excel=extension == "xlsx")), name)


def dataset_card(training_set: TrainingSet) -> HttpResponseBase:
    if not training_set.summary:
        raise Http404
    content = io.BytesIO(card(training_set.summary).encode())
    return attachment(content, f"{file_name(training_set)}-card.md")
