"""Writes the bags of made-up flights with the independent `rosbags` package, as ROS 1 or ROS 2 would."""

import math

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START_S = 1_700_000_000
# The fields of the types that `rosbags` may lack. Astrobee's have the layout that they have in nasa/astrobee.
FIELDS = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "tf/msg/tfMessage": "geometry_msgs/TransformStamped[] transforms",
    "gazebo_msgs/msg/ModelStates": "string[] name; geometry_msgs/Pose[] pose; geometry_msgs/Twist[] twist",
    "ff_msgs/msg/EkfState": "std_msgs/Header header; string child_frame_id; geometry_msgs/Pose pose; "
    "Vector velocity; Vector omega; Vector gyro_bias; Vector accel; Vector accel_bias; float32[15] cov_diag; "
    "uint8 confidence; uint8 aug_state_enum; uint8 status; uint8 of_count; uint8 ml_count; "
    "geometry_msgs/Pose hr_global_pose; float32[50] ml_mahal_dists; bool estimating_bias",
    "ff_msgs/msg/ControlState": "time when; geometry_msgs/Pose pose; geometry_msgs/Twist twist; "
    "geometry_msgs/Twist accel",
    "ff_msgs/msg/FamCommand": "std_msgs/Header header; geometry_msgs/Wrench wrench; Vector accel; Vector alpha; "
    "uint8 status; Vector position_error; Vector position_error_integrated; Vector attitude_error; "
    "Vector attitude_error_integrated; float32 attitude_error_mag; uint8 control_mode",
    "ff_hw_msgs/msg/PmcGoal": "uint8 motor_speed; uint8[6] nozzle_positions",
    "ff_hw_msgs/msg/PmcCommand": "std_msgs/Header header; ff_hw_msgs/PmcGoal[] goals",
}


def build(store, description, value):
    """Return a field's value from nested dictionaries, or from tuples in the fields' order. The rest is zero."""
    kind, detail = description
    if kind == Nodetype.BASE:
        return value if value is not None else "" if detail[0] == "string" else 0
    if kind == Nodetype.NAME:
        fields = store.fielddefs[detail][1]
        given = value or {}
        if isinstance(given, tuple):
            given = {name: part for (name, _), part in zip(fields, given, strict=True)}
        assert set(given) <= {name for name, _ in fields}
        return store.types[detail](**{name: build(store, field, given.get(name)) for name, field in fields})
    item, length = detail
    items = [build(store, item, part) for part in (value if value is not None else [None] * length)]
    return np.array(items, dtype=item[1][0]) if item[0] == Nodetype.BASE and item[1][0] != "string" else items


def write_bag(path, messages, compress=False):
    """Write each (seconds from the start, topic, type, fields). The bag is of ROS 1 if its name ends in .bag."""
    is_ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    for name, fields in FIELDS.items():
        if name not in store.types:
            text = fields.replace("; ", "\n").replace("Vector ", "geometry_msgs/Vector3 ")
            store.register(get_types_from_msg(text, name))
    writer = rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(path, version=9)
    if compress:
        writer.set_compression(rosbag2.CompressionMode.FILE, rosbag2.CompressionFormat.ZSTD)
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    connections = {}
    with writer:
        for time_s, topic, short_name, fields in messages:
            name = short_name.replace("/", "/msg/")
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=store)
            message = build(store, (Nodetype.NAME, name), fields)
            writer.write(connections[topic], START_S * 10**9 + round(time_s * 1e9), serialize(message, name))


def times(duration_s, rate_hz=20):
    return [index / rate_hz for index in range(round(duration_s * rate_hz) + 1)]


def stamp(time_s, start_s=START_S):
    return divmod(start_s * 10**9 + round(time_s * 1e9), 10**9)


def header(time_s, frame="world"):
    return {"stamp": stamp(time_s), "frame_id": frame}


def pose(position, yaw=0.0, quaternion_length=1.0):
    half = yaw / 2
    return (tuple(position), (0.0, 0.0, quaternion_length * math.sin(half), quaternion_length * math.cos(half)))


def transform(time_s, parent, child, placed):
    return {"header": header(time_s, parent), "child_frame_id": child, "transform": placed}


def pose_stamped(time_s, topic, placed):
    return time_s, topic, "geometry_msgs/PoseStamped", {"header": header(time_s), "pose": placed}


def ekf(time_s, placed, velocity=(0, 0, 0), omega=(0, 0, 0), namespace=""):
    fields = {"header": header(time_s), "child_frame_id": "body", "pose": placed, "velocity": velocity, "omega": omega}
    return time_s, f"{namespace}/gnc/ekf", "ff_msgs/EkfState", fields
