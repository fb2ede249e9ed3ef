"""The joints of a URDF, and their limits."""

from dataclasses import dataclass

from inspection.errors import InspectionError, cause
from inspection.readers.naming import clean, number

XACRO = "The URDF is a Xacro template. Expand it first: xacro robot.urdf.xacro > robot.urdf"
# A humanoid has a few thousand. Each takes a hundred times its size once it is parsed.
MAX_TAGS = 200_000


@dataclass(frozen=True)
class UrdfJoint:
    """`limits` is None for a joint that turns freely. It is in metres if the joint slides."""

    limits: tuple[float, float] | None
    slides: bool


def read_urdf(text: str) -> dict[str, UrdfJoint]:
    from defusedxml import ElementTree

    if text.count("<") + text.count("=") > MAX_TAGS:
        raise InspectionError(f"The URDF is over the limit of {MAX_TAGS:,} tags and attributes.")
    try:
        robot = ElementTree.fromstring(text.lstrip("\ufeff \t\r\n"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        message = XACRO if "<xacro:" in text else f"The URDF is not valid XML: {cause(error)}."
        raise InspectionError(message) from error
    if any("xacro" in element.tag for element in robot.iter()):
        raise InspectionError(XACRO)
    joints = {}
    # Only the top level: transmissions and simulators' plugins have joint elements of their own.
    for joint in robot.findall("{*}joint"):
        name, kind, limit = clean(joint.get("name", "")), joint.get("type"), joint.find("{*}limit")
        if kind == "continuous":
            joints[name] = UrdfJoint(None, slides=False)
        elif kind in ("revolute", "prismatic"):
            ends = [limit.get(end, "0") if limit is not None else "0" for end in ("lower", "upper")]
            low, high = map(number, ends)
            if "$" in "".join(ends):
                raise InspectionError(XACRO)
            if low is None or high is None or low > high:
                raise InspectionError(f"The URDF gives {name} limits that are not a range.")
            joints[name] = UrdfJoint((low, high) if low < high else None, kind == "prismatic")
    if not joints:
        raise InspectionError("The URDF has no moving joints.")
    return joints


def urdf_joints(text: str) -> dict[str, tuple[float, float] | None]:
    """Each moving joint's range in radians or metres, or None where it has none."""
    return {name: joint.limits for name, joint in read_urdf(text).items()}
