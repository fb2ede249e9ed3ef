"""What the words in a clip's path say: which take it shows, from which camera, or as a preview."""

import re
from posixpath import splitext

_START, _END = r"(?<![a-z])", r"(?![a-z])"
_GAP = r"[\s._-]"
# Followed by a number, these count takes or the pieces of one, and never cameras.
TAKE = r"take|episode|ep|demo|clip|traj|trajectory|run|trial|rollout|recording|rec|seq|sequence"
PIECE = r"part|segment|seg|chunk|chapter|piece|split|file|shot|g[xh]|gopr|img|vid|mov"
# Followed by a number or a letter, these count cameras.
_DEVICE = r"(?:web)?cam|camera|view|angle|exterior|ext|exo|images?|realsense|zed|kinect"
_CAMERA = (
    r"wrist|head|chest|overhead|ego|egocentric|agentview|(?:front|side|top|bird)view|topdown"
    r"|eye.in.hand|third.person|first.person|fpv|fisheye|stereo|rgb|colou?r|depth|observations?"
    r"|(?:left|right|top|front|side|wrist|head|hand)(?:cam|camera|wrist)"
)
# These name a camera, or as easily a task: `turn_left`.
_PLACE = (
    r"left|right|top|bottom|front|back|rear|side|high|low|middle|cent(?:er|re)|base|main|hand"
    r"|gripper|arm|scene|global|external|laptop|phone|[lr]"
)
_NUMBERED = rf"(?:{_DEVICE})(?:{_GAP}?[0-9]{{1,2}}(?![0-9])|{_GAP}?[a-f]{_END})"
# In `top_cam_3` the place names the camera, which leaves the number to the take.
_PLACED = rf"(?:{_PLACE}|{_CAMERA}){_GAP}(?:cam|camera|view)(?={_GAP}?[0-9]+$)"
_VIEW_WORD = rf"{_START}(?:{_PLACED}|{_NUMBERED}|(?:{_DEVICE}|{_CAMERA}|{_PLACE}){_END})"
_VIEW = re.compile(rf"{_VIEW_WORD}(?:{_GAP}{_VIEW_WORD})*", re.IGNORECASE)
_SURE_VIEW = re.compile(rf"{_START}(?:{_DEVICE}|{_CAMERA}){_END}", re.IGNORECASE)
_BEFORE_VIEW = re.compile(rf"(?:^|/|[0-9]|{TAKE}|video){_GAP}*$", re.IGNORECASE)
_AFTER_VIEW = re.compile(rf"{_GAP}*(?:$|/|[0-9]|{TAKE}|video)", re.IGNORECASE)
COUNTED_TAKE = re.compile(rf"{_START}(?:{TAKE}){_GAP}*[0-9]", re.IGNORECASE)
COUNTED = re.compile(rf"{_START}(?:{TAKE}|{PIECE}){_GAP}*[0-9]+", re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEUTRAL = _words("video videos clips raw original originals full source mp hd data")
PREVIEW = _words(
    "preview previews overlay overlays thumbnail thumbnails thumbs proxy proxies lowres viz vis "
    "visualization visualizations visualisation visualisations"
)
# These mark a preview only beside its original, and `SMALLER` only if the picture is smaller.
DERIVED = PREVIEW | _words(
    "annotated overlaid tracked tracking segmented subtitled captioned labeled labelled debug "
    "rendered skeleton keypoints landmarks hands pose mask masks bbox boxes detections compressed "
    "combined merged mosaic grid tiled stacked concat web blurred"
)
SMALLER = _words("small thumb mini tiny resized downscaled downsampled sd lq lrv p res")


def stem(name: str) -> str:
    return splitext(name)[0]


def tokens(text: str) -> list[str]:
    """Words in lower case, and numbers without their leading zeros."""
    return [part.lstrip("0") or "0" for part in re.findall(r"[0-9]+|[^\W\d_]+", text.casefold())]


def tidy(text: str) -> str:
    """A path from which words were cut, without the separators that they leave."""
    parts = (re.sub(r"([\s._-])[\s._-]+", r"\1", part).strip(" ._-") for part in text.split("/"))
    return "/".join(filter(None, parts))


def split_view(path: str) -> tuple[str, str, bool]:
    """The take, the camera, and whether the words can hardly mean anything but a camera."""
    found = list(_VIEW.finditer(path))
    sure = any(
        _SURE_VIEW.search(each[0])
        or (_BEFORE_VIEW.search(path[: each.start()]) and _AFTER_VIEW.match(path, each.end()))
        for each in found
    )
    return tidy(_VIEW.sub("", path)), "_".join(each[0] for each in found), sure


def plain_words(path: str) -> tuple[str, ...]:
    """What a clip's path shares with that of its previews."""
    words = tokens(re.sub(r"(?i)[0-9]{3,4}p(?![a-z])|low[_-]res", "", path))
    return tuple(w for w in words if w not in NEUTRAL and w not in DERIVED and w not in SMALLER)
