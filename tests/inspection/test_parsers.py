"""Our own parsers against the formats' libraries, and against damage. Seeded, so they repeat."""

import contextlib
import io
import random
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType, Writer
from tfrecord.example_pb2 import BytesList, Int64List
from tfrecord.writer import TFRecordWriter

from inspection import InspectionError, urdf_joints
from inspection.readers import mcap_records, protobuf, ros_messages, tfrecord
from inspection.readers.mcap_records import Topic
from inspection.readers.parquet import matrix
from tests.inspection.formats import ROS, START_NS, joint_state
from tests.inspection.parsing import PARSERS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
JOINT_STATE = "sensor_msgs/msg/JointState"
floats = st.floats(width=32, allow_nan=False)
angles = st.floats(-7, 7)
# Characters of each length in UTF-8. Drawing from all of Unicode first builds a table, for seconds.
words = st.text("a_/ é関🤖", max_size=9)
features = st.one_of(
    st.tuples(st.lists(st.binary(max_size=200), max_size=4), st.just("byte")),
    st.tuples(st.lists(floats, max_size=40), st.just("float")),
    st.tuples(st.lists(st.integers(-(2**63), 2**63 - 1), max_size=40), st.just("int")),
)
logs = st.lists(
    st.tuples(st.sampled_from("ab"), st.integers(0, 2**64 - 1), st.binary(max_size=60)), max_size=20
)
flips = st.lists(
    st.tuples(st.floats(0, 1, exclude_max=True), st.integers(1, 255)), min_size=1, max_size=4
)


def flipped(data, changes):
    data = bytearray(data)
    for place, bits in changes:
        data[int(place * len(data))] ^= bits
    return bytes(data)


def mcap(messages, **options):
    file = io.BytesIO()
    writer = Writer(file, **options)
    writer.start()
    schema = writer.register_schema("kind", "ros2msg", b"")
    channels = {name: writer.register_channel(name, "cdr", schema) for name in "ab"}
    for topic, logged, data in messages:
        writer.add_message(channels[topic], logged, data, 0)
    writer.finish()
    return file.getvalue()


def read_mcap(data):
    problems = []
    found = mcap_records.messages(io.BytesIO(data), problems)
    return [(topic.name, logged, bytes(body)) for topic, logged, body in found], problems


@pytest.mark.parametrize("name", PARSERS)
def test_whatever_a_parser_is_given_is_read_within_bounds_or_refused(name):
    read, seeds = PARSERS[name]
    sound, chance, refused = list(seeds()), random.Random(name), 0
    for data in sound:
        read(data)
    for _ in range(200):
        data = bytearray(chance.choice(sound))
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(data))
            put = chance.choice([b"", b"\0" * 4, b"\xff" * 8, chance.randbytes(1)])
            data[at : at + chance.choice([len(put), len(put), 1, len(data)])] = put
        try:
            read(bytes(data))
        except InspectionError:
            refused += 1

    assert refused < 200


@seeded
@given(st.lists(st.integers(-(2**63), 2**63 - 1), max_size=20), st.binary(max_size=200))
def test_protobuf_fields_read_back_as_its_library_wrote_them(numbers, data):
    packed = protobuf.parts(memoryview(Int64List(value=numbers).SerializeToString()), 1)
    texts = protobuf.parts(memoryview(BytesList(value=[data, b""]).SerializeToString()), 1)

    assert [n for part in packed for n in protobuf.packed_integers(part).tolist()] == numbers
    assert texts == [data, b""]


@seeded
@given(st.dictionaries(st.text('aé<&"', min_size=1), st.tuples(angles, angles), min_size=1))
def test_a_urdf_reads_back_as_xml_wrote_it(joints):
    robot = Element("robot")
    for name, ends in joints.items():
        joint = SubElement(robot, "joint", name=name, type="revolute")
        SubElement(joint, "limit", lower=repr(min(ends)), upper=repr(max(ends)))

    assert urdf_joints(tostring(robot, "unicode")) == {
        name: (min(ends), max(ends)) if ends[0] != ends[1] else None
        for name, ends in joints.items()
    }


@seeded
@given(st.dictionaries(words.filter(bool), features, max_size=4))
def test_an_example_reads_back_as_protobuf_wrote_it(written):
    found = tfrecord.example(TFRecordWriter.serialize_tf_example(written))

    read = {key: list(tfrecord.values(feature)) for key, feature in found.items()}
    assert read == {key: values for key, (values, _) in written.items()}


@seeded
@given(features, flips)
def test_a_damaged_example_is_read_or_refused(feature, changes):
    data = flipped(TFRecordWriter.serialize_tf_example({"key": feature}), changes)

    with contextlib.suppress(InspectionError):
        assert all(
            len(tfrecord.values(raw)) <= len(data) for raw in tfrecord.example(data).values()
        )


@seeded
@given(st.lists(st.binary(max_size=30), min_size=1, max_size=4), flips)
def test_damage_to_a_tfrecord_file_never_yields_a_wrong_record(records, changes):
    def framed(data):
        return data + TFRecordWriter.masked_crc(data)

    whole = b"".join(framed(len(r).to_bytes(8, "little")) + framed(r) for r in records)
    file, read = io.BytesIO(flipped(whole, changes)), []
    with contextlib.suppress(InspectionError):
        for at in tfrecord.offsets(file):
            read.append(tfrecord.record(file, at))

    assert read == records[: len(read)]
    assert (len(read) == len(records)) == (file.getvalue() == whole)


@seeded
@given(logs, st.sampled_from(CompressionType), st.booleans(), st.floats(0, 1))
def test_an_mcap_reads_back_in_order_and_a_cut_one_gives_its_start(
    messages, compression, chunked, cut
):
    data = mcap(messages, compression=compression, use_chunking=chunked, chunk_size=200)
    read, problems = read_mcap(data[: 8 + int(cut * (len(data) - 40))])

    assert read_mcap(data) == (messages, [])
    assert (read, problems) == (messages[: len(read)], ["is cut short"])


@seeded
@given(logs, st.sampled_from(CompressionType), flips)
def test_a_damaged_mcap_invents_no_message(messages, compression, changes):
    data = flipped(mcap(messages, compression=compression, chunk_size=200), changes)

    with contextlib.suppress(InspectionError):
        assert {body for _, _, body in read_mcap(data)[0]} <= {body for _, _, body in messages}
    start, end, _ = mcap_records.survey(io.BytesIO(data))
    assert start <= end


@seeded
@given(st.lists(st.tuples(words, floats), max_size=9), st.booleans(), st.integers(0, 7))
def test_a_joint_state_reads_back_in_either_byte_order_with_any_padding(joints, little, padding):
    names, positions = tuple(name for name, _ in joints), tuple(value for _, value in joints)
    data = ROS.serialize_cdr(joint_state(2, names, positions), JOINT_STATE, little_endian=little)

    read = ros_messages.joints(
        Topic("", JOINT_STATE, "cdr"), memoryview(bytes(data) + bytes(padding))
    )

    assert read == ros_messages.Joints(START_NS + 2 * 10**9, names, positions)


@seeded
@given(st.lists(st.tuples(words, floats), max_size=9))
def test_a_ros_1_joint_state_reads_back(joints):
    names, positions = tuple(name for name, _ in joints), tuple(value for _, value in joints)
    data = bytes(4) + bytes(ROS.serialize_ros1(joint_state(0, names, positions), JOINT_STATE))

    read = ros_messages.joints(Topic("", "sensor_msgs/JointState", "ros1"), memoryview(data))

    assert read == ros_messages.Joints(START_NS, names, positions)


@seeded
@given(
    st.integers(1, 4),
    st.integers(1, 9),
    st.integers(0, 8),
    st.sampled_from(["fixed", "list", "large"]),
)
def test_a_slice_of_any_kind_of_list_column_is_the_same_matrix(width, rows, skip, kind):
    values = np.arange((skip + rows) * width, dtype=float).reshape(-1, width)
    item = pa.float32()
    types = {"fixed": pa.list_(item, width), "list": pa.list_(item), "large": pa.large_list(item)}

    assert (
        matrix(pa.array(values.tolist(), types[kind]).slice(skip)).tolist()
        == values[skip:].tolist()
    )
