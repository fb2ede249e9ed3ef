import pytest

from inspection.readers.stream_roles import role_of

NAMES = {
    "camera": "observation.images.top /cam_left/image_raw/compressed obs/agentview_rgb camera0",
    "joints": "/joint_states observations/qpos observation.state robot_state jointPositions",
    "inertial": "/camera/imu /zed/imu/data head_gyro.csv accel_x ACCL linear_acceleration",
    "audio": "/audio observation.audio.wrist take_1.wav mic0",
    "depth": "/camera/depth/image_rect_raw observation.depths.top /camera/points",
    "force": "/wrench ft_sensor joint_torque observations/effort tactile_left",
    "hand_pose": "leftHandPose hand_landmarks.json mano_right observation.hand_keypoints",
    "other": "/camera/camera_info camera_pose joint_velocities image_timestamps reward /tf "
    "observation.environment_state dynamics left shift joint_names camera_extrinsics battery",
}


@pytest.mark.parametrize("role", NAMES)
def test_a_name_tells_the_kind_of_stream(role):
    names = NAMES[role].split()

    assert {name: role_of(name) for name in names} == dict.fromkeys(names, role)
