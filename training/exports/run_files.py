"""A training run's downloads."""

import io

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from core.http.requests import attachment, download
from training.models import TrainingRun

LOG = "log"


def file(run: TrainingRun, kind: str) -> HttpResponseBase:
    if kind == LOG:
        return attachment(io.BytesIO(run.log.encode()), f"run-{run.pk}-log.txt")
    return download(get_object_or_404(run.files.select_related("file"), kind=kind).file)
