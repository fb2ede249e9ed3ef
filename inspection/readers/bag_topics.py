"""Names the topics of a recording that no check reads, and says what each holds."""

import re

from inspection.episodes import StreamRole, Uninspected
from inspection.readers import ros_messages
from inspection.readers.bag_streams import COMMAND, Track, Tracks, camera_of
from inspection.readers.mcap_records import ATTACHED, Topic
from inspection.readers.message_fields import kind_of, package_of
from inspection.readers.naming import clean
from inspection.readers.stream_roles import role_of

# Matched against the name of the message's type. The first that matches gives the role.
_TYPES: tuple[tuple[StreamRole, str], ...] = (
    (
        "other",
        r"(Info|Calibration|Config|Description|Metadata|Extrinsics|Status|StatusArray|Event"
        r"|Annotations|Marker|MarkerArray|Statistics)$"
        r"|^(String|Bool|Empty|Header|Log|Clock|TFMessage|DiagnosticArray|Temperature|LaserScan)$",
    ),
    ("inertial", r"Imu|IMU|^MagneticField$"),
    ("audio", r"Audio"),
    ("depth", r"PointCloud|Disparity|Depth"),
    ("force", r"Wrench|ForceTorque|Tactile"),
    ("hand_pose", r"Hands?(Pose|Landmark|Keypoint|Skeleton|Tracking)|Glove"),
    ("camera", r"(Image|Video|VideoFrame|FFMPEGPacket|H26[45]Packet|RGBD)$"),
    ("joints", r"Joint"),
)
_PATTERNS = [(role, re.compile(pattern)) for role, pattern in _TYPES]
# Their other types hold no pictures, whatever the topic is called, and only repeat or plan joints.
COMMON_PACKAGES = re.compile(
    r"(std|sensor|geometry|nav|control|controller_manager|trajectory|moveit|visualization|vision"
    r"|action|actionlib|gazebo|lifecycle|apriltag|foxglove)_msgs|foxglove|rcl_interfaces"
)
GAPS = ("camera", "joints")


def uninspected(tracks: Tracks, declared: set[Topic]) -> list[Uninspected]:
    used = {role: tracks.with_role(role) for role in tracks.by_role}
    read = {track.topic for found in used.values() for track in found}
    heard = {topic.name for topic in tracks.topics}
    found = [_unread(topic, tracks, used) for topic in tracks.topics if topic not in read]
    for topic in declared:
        if topic.encoding == ATTACHED:
            found.append(Uninspected(topic.name, role_of(topic.name), "it is an attached file"))
        elif topic.name not in heard:
            found.append(Uninspected(topic.name, "other", "it holds no messages"))
    return sorted({Uninspected(clean(name, 200), role, clean(why)) for name, role, why in found})


def role_of_topic(topic: Topic) -> StreamRole:
    """By the type of its messages, and by its name where the type leaves that open."""
    kind, package = kind_of(topic), package_of(topic)
    by_name = role_of(topic.name)
    role = next((role for role, pattern in _PATTERNS if pattern.search(kind)), None)
    if role == "camera" or package == "theora_image_transport":
        return "depth" if by_name == "depth" else "camera"
    if role:
        return "hand_pose" if (role, by_name) == ("joints", "hand_pose") else role
    if by_name in GAPS and COMMON_PACKAGES.fullmatch(package):
        array = kind.endswith("MultiArray")
        fits = array and ("Float" in kind) == (by_name == "joints")
        return by_name if fits else "other"
    # What a vendor's own type has to do with a camera is seldom the pictures.
    named_type = kind and not re.search("frame|packet|im(a?g)|video|jpe?g", kind, re.I)
    return "other" if by_name == "camera" and named_type and package else by_name


def _unread(topic: Topic, tracks: Tracks, used: dict[str, list[Track]]) -> Uninspected:
    role, profile = role_of_topic(topic), tracks.profile
    track = next(iter(tracks.topics[topic]), None)
    if track and track.depth:
        role = "depth"
    if camera_of(topic) in {camera_of(each.topic) for each in used["cameras"]}:
        return Uninspected(topic.name, "other", "its pictures are read from another topic")
    if track and track.unreadable:
        gap: StreamRole = "joints" if track.read else "depth" if role == "depth" else "camera"
        return Uninspected(topic.name, gap, track.unreadable)
    if track:
        why = "the controller's state is read instead" if track.stamps else "it holds no positions"
        return Uninspected(topic.name, "other", why)
    if role not in GAPS:
        return Uninspected(topic.name, role)
    if profile.cameras if role == "camera" else profile.state:
        return Uninspected(topic.name, "other", "the profile leaves it out")
    if ros_messages.has_joints(topic):
        if profile.action and COMMAND.search(topic.name):
            return Uninspected(topic.name, "other", "the profile leaves it out")
        return Uninspected(topic.name, role, "name it as the state or action in a profile")
    beside_state = used["state"] and topic.encoding in ("cdr", "ros1")
    if role == "joints" and beside_state and COMMON_PACKAGES.fullmatch(package_of(topic)):
        return Uninspected(topic.name, "other", "the joints are read from another topic")
    kind = topic.type or "messages without a schema"
    return Uninspected(topic.name, role, f"Tengate cannot decode {kind} in {topic.encoding}")
