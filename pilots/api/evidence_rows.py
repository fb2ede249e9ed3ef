"""Policy trials as JSON, for a training script."""

from typing import Any

from django.core.files.base import ContentFile
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

import sheets
from core.api.base import Endpoint
from core.services import sheet_files
from pilots import access
from pilots.api.evidence import ProbeInput, TrialSetSerializer, probed_batch
from pilots.rules import tables, trials
from pilots.services import evidence

COLUMNS = ("policy", "success", "task", "pair")


class TrialInput(serializers.Serializer[Any]):
    policy = serializers.ChoiceField(trials.ARMS)
    success = serializers.BooleanField()
    task = serializers.CharField(max_length=200, default="", allow_blank=True)
    pair = serializers.CharField(
        max_length=200,
        default="",
        allow_blank=True,
        help_text="Shared by one trial of each policy from the same start, such as a seed.",
    )


class TrialRunInput(ProbeInput):
    run = serializers.CharField(
        max_length=200, default="", help_text="Tells apart two runs whose results are the same."
    )
    trials = TrialInput(many=True, allow_empty=False)


class TrialRuns(Endpoint):
    serializer_class = TrialSetSerializer

    @extend_schema(request=TrialRunInput, responses={201: TrialSetSerializer})
    def post(self, request: Request, delivery_id: int) -> Response:
        """Post policy trials. The latest count, and the same ones sent again add nothing."""
        delivery = access.delivery(self.actor, delivery_id, *access.HANDLERS)
        body = self.read(TrialRunInput)
        scope = {"batch": probed_batch(delivery, body.get("batch")), "source": body["source"]}
        # As a sheet, they are judged by the same rules and kept as the same evidence.
        rows = [[*(trial[name] for name in COLUMNS), body["run"]] for trial in body["trials"]]
        file = ContentFile(sheets.write_csv([*COLUMNS, "run"], rows), "trials.csv")
        try:
            results = trials.from_table(sheet_files.read(file, tables.TRIALS))
        except sheets.SheetError as error:
            faults = {f"trials.{f.row - 2}.{f.column}": f.message for f in error.faults[:100]}
            raise serializers.ValidationError(faults or error.message) from error
        added = evidence.add_trials(
            actor=self.actor,
            delivery=delivery,
            trials=results,
            file=file,
            link=body["link"],
            **scope,
        )
        return self.one(added, status=201)
