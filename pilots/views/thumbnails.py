import io
import re
from collections.abc import Iterable

from django.http import HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from core.http.requests import Request, attachment
from inspection import InspectionError
from pilots import access
from pilots.access import checks
from pilots.selectors import playback, thumbnails

#: Long enough for going to and fro between a list and its episodes.
CACHING = "private, max-age=600"


@require_safe
def of_episode(request: Request, episode_id: int) -> HttpResponseBase:
    return _picture(request, access.episode(request.user, episode_id))


@require_safe
def of_checked_episode(request: Request, check_id: int, index: int) -> HttpResponseBase:
    return _picture(request, checks.episode(request.user, check_id, index))


def _picture(request: Request, episode: playback.Playable) -> HttpResponseBase:
    following = numbers(request.GET.get("following", "").split(","))
    try:
        content = thumbnails.jpeg(episode, following)
    except InspectionError as error:
        return HttpResponse(str(error), status=422, content_type="text/plain; charset=utf-8")
    response = attachment(io.BytesIO(content), "thumbnail.jpg")
    response["Cache-Control"] = CACHING
    return response


def numbers(texts: Iterable[str]) -> list[int]:
    """Those that a database can compare with a key."""
    return [int(text) for text in texts if re.fullmatch(r"[0-9]{1,18}", text)]
