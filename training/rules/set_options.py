"""What a person chooses about a training set."""

from typing import Annotated, Literal

from pydantic import Field

from core.documents import Document

Name = Annotated[str, Field(min_length=1, max_length=500)]


class SetOptions(Document):
    fix_lag: bool = True
    #: Whether pictures may be blended, where whole frames cannot remove every camera's lag.
    blend: bool = True
    trim_idle: bool = False
    hold_out_by: Literal["", "site", "operator", "task", "rig"] = ""
    #: Empty lets Tengate choose about `hold_out_percent` of the hours.
    hold_out_names: list[Name] = []
    hold_out_percent: Annotated[int, Field(ge=1, le=90)] = 10
    #: Empty means those that most episodes have.
    cameras: list[Name] = []
    #: For episodes that name no task.
    task: Annotated[str, Field(max_length=500)] = ""
