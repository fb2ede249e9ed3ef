"""Tells from the name of a column, topic, dataset or file what kind of stream it is."""

import re
from functools import lru_cache

from inspection.episodes import StreamRole

SENSORS: tuple[StreamRole, ...] = ("inertial", "audio", "depth", "force", "hand_pose")
AUDIO_SUFFIXES = (".wav", ".mp3", ".flac", ".aac", ".m4a", ".ogg", ".opus")
# Each is matched against whole words of the name. The first that matches gives the role.
_RULES: tuple[tuple[StreamRole, str], ...] = (
    # What describes a stream is not the stream.
    (
        "other",
        r"info|intrinsics?|extrinsics?|calib\w*|config\w*|param\w*|meta\w*|description|names?"
        r"|\w*stamps?|times?|index|indices|ids?|pad|valid|limits?|stats|status|embeddings?"
        r"|masks?|seg|segmentation|annotations?|markers?|labels?|text|transcripts?|captions?",
    ),
    ("audio", r"audio|mics?|microphones?|sound|speech|voice|wav|mp3|flac|aac|m4a|ogg|opus"),
    ("depth", r"depths?|disparity|point ?clouds?|points|pcd|lidar"),
    ("inertial", r"imus?|inertial|gyros?|gyroscopes?|accelerometers?|accl|magnetometer|gpmd|camm"),
    ("force", r"forces?|torques?|wrench(es)?|ft|tactile|efforts?|gelsight|load ?cell"),
    (
        "hand_pose",
        r"hands? (poses?|tracking|landmarks?|key ?points?|skeleton|kpts?)|hand(pose|tracking)"
        r"|mano|(landmarks?|key ?points?) (\w+ )?hands?|finger ?tips?",
    ),
    ("other", r"vel|velocity|velocities|qvel|qacc|currents?|temp|temperatures?|environment"),
    ("camera", r"images?|imgs?|rgba?|bgr|videos?|pixels|mp4|mov|mkv|avi|webm|jpe?g|png|svo"),
    ("other", r"(camera|cam|object|obj) (\w+ )?(pos|poses?|positions?|states?|quat|matrix|k)"),
    ("other", r"joints? (acc|accel|accelerations?)"),
    ("joints", r"joints?|qpos|proprio\w*|(robot|arm) states?|^(observations? |obs )?states?$"),
    ("joints", r"q (meas|measured|actual|des|desired|cmd|target)|dof pos(itions?)?"),
    ("inertial", r"acc|accel|linear acceleration"),
    ("camera", r"cameras?|cams?|webcam"),
)


def words_of(name: str) -> list[str]:
    """`leftHand_pose2` gives left, hand, pose."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"mp[34]|m4a|[a-z]+", spaced)


@lru_cache(maxsize=4096)
def role_of(name: str) -> StreamRole:
    """A guess from the name alone. A reader that knows the type or shape should prefer that."""
    text = " ".join(words_of(name[-300:]))
    return next((role for role, words in _RULES if re.search(rf"\b(?:{words})\b", text)), "other")
