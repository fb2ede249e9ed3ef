"""Writes simulated episodes in the other formats, each with that format's own library."""

import io
import json
import zlib

import h5py
import numpy as np
from mcap.writer import Writer as McapWriter
from PIL import Image
from rosbags.rosbag2 import Writer as BagWriter
from rosbags.typesys import Stores, get_typestore
from tfrecord.writer import TFRecordWriter

ROS = get_typestore(Stores.ROS2_HUMBLE)
START_NS = 1_750_000_000 * 10**9


def jpeg(picture, format="jpeg"):
    out = io.BytesIO()
    Image.fromarray(picture).convert("RGB").save(out, format, quality=90)
    return out.getvalue()


def rgb(pictures):
    return np.repeat(pictures[..., None], 3, axis=-1)


def write_rlds(folder, splits, encoding="none"):
    """`splits` maps a name to its shards, each a list of takes."""

    def tensor(*shape, dtype="float32", encoding="none"):
        dimensions = {"dimensions": [str(side) for side in shape]} if shape else {}
        return {"tensor": {"shape": dimensions, "dtype": dtype, "encoding": encoding}}

    def group(**features):
        return {"featuresDict": {"features": features}}

    def numbers(values):
        if encoding == "none":
            return values.ravel(), "float"
        pack = zlib.compress if encoding == "zlib" else bytes
        return [pack(row.astype("<f8").tobytes()) for row in values], "byte"

    first = next(iter(splits.values()))[0][0]
    vector = tensor(6, dtype="float32" if encoding == "none" else "float64", encoding=encoding)
    image = {"image": {"shape": {"dimensions": ["72", "96", "3"]}, "dtype": "uint8"}}
    step = group(
        action=vector,
        is_first=tensor(dtype="bool"),
        language_instruction={"text": {}},
        observation=group(state=vector, **dict.fromkeys(first.pictures, image)),
    )
    folder.mkdir(parents=True, exist_ok=True)
    features = group(steps={"sequence": {"feature": step, "length": "-1"}})
    (folder / "features.json").write_text(json.dumps(features))
    listed = [{"name": n, "shardLengths": [str(len(s)) for s in v]} for n, v in splits.items()]
    (folder / "dataset_info.json").write_text(json.dumps({"name": "arm", "splits": listed}))
    for split, shards in splits.items():
        for number, takes in enumerate(shards):
            name = f"arm-{split}.tfrecord-{number:05}-of-{len(shards):05}"
            writer = TFRecordWriter(str(folder / name))
            for take in takes:
                count = len(take.state)
                record = {
                    "steps/observation/state": numbers(take.state),
                    "steps/action": numbers(take.action),
                    "steps/is_first": ([1] + [0] * (count - 1), "int"),
                    "steps/language_instruction": ([take.task.encode()] * count, "byte"),
                }
                for camera, clip in take.pictures.items():
                    record[f"steps/observation/{camera}"] = ([jpeg(p) for p in clip], "byte")
                for key, value in take.labels.items():
                    kind = "byte" if isinstance(value, bytes) else "int"
                    record[f"episode_metadata/{key}"] = (value, kind)
                writer.write(record)
            writer.close()
    return folder


def padded(blobs):
    rows = np.zeros((len(blobs), max(map(len, blobs))), np.uint8)
    for row, blob in zip(rows, blobs, strict=True):
        row[: len(blob)] = np.frombuffer(blob, np.uint8)
    return rows


def write_aloha(path, take, compress=False):
    """Both arms do what the take's one arm does, with its fifth joint twice."""
    columns = [0, 1, 2, 3, 4, 4, 5] * 2
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.attrs["sim"] = False
        file["observations/qpos"] = take.state[:, columns]
        file["observations/qvel"] = file["observations/effort"] = np.zeros((len(take.state), 14))
        file["action"] = take.action[:, columns]
        for camera, clip in take.pictures.items():
            images = padded([jpeg(picture) for picture in clip]) if compress else rgb(clip)
            file[f"observations/images/{camera}"] = images
    return path


def header(seconds):
    whole, rest = divmod(START_NS + round(seconds * 1e9), 10**9) if seconds is not None else (0, 0)
    stamp = ROS.types["builtin_interfaces/msg/Time"](whole, rest)
    return ROS.types["std_msgs/msg/Header"](stamp, "base")


def joint_state(seconds, names, positions, effort=()):
    arrays = (np.array(values, float) for values in (positions, (), effort))
    return ROS.types["sensor_msgs/msg/JointState"](header(seconds), list(names), *arrays)


def compressed_image(seconds, data, format="jpeg"):
    data = np.frombuffer(data, np.uint8)
    return ROS.types["sensor_msgs/msg/CompressedImage"](header(seconds), format, data)


def raw_image(seconds, picture):
    height, width = picture.shape
    fields = (height, width, "bgr8", 0, 3 * width, rgb(picture).ravel())
    return ROS.types["sensor_msgs/msg/Image"](header(seconds), *fields)


def messages(take, image=lambda seconds, picture: compressed_image(seconds, jpeg(picture))):
    """A take as (topic, log time in seconds, message), in order."""
    found = []
    for at, time in enumerate(take.times):
        found.append(("/joint_states", time, joint_state(time, take.names, take.state[at])))
        found.append(("/joint_commands", time, joint_state(time, take.names, take.action[at])))
        found += [(f"/{name}", time, image(time, clip[at])) for name, clip in take.pictures.items()]
    return found


def write_mcap(path, records, metadata=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        writer = McapWriter(file, **options)
        writer.start("ros2")
        channels = {}
        for topic, seconds, message in records:
            kind = message.__msgtype__
            if topic not in channels:
                definition = ROS.generate_msgdef(kind, ros_version=2)[0].encode()
                schema = writer.register_schema(kind, "ros2msg", definition)
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            logged = START_NS + round(seconds * 1e9)
            data = bytes(ROS.serialize_cdr(message, kind))
            writer.add_message(channels[topic], logged, data, logged)
        if metadata:
            writer.add_metadata("episode", metadata)
        writer.finish()
    return path


def write_bag(folder, records, compression=None, **options):
    writer = BagWriter(folder, version=8, **options)
    if compression:
        writer.set_compression(*compression)
    with writer:
        connections = {}
        for topic, seconds, message in records:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=ROS)
            logged = START_NS + round(seconds * 1e9)
            writer.write(connections[topic], logged, ROS.serialize_cdr(message, kind))
    return folder
