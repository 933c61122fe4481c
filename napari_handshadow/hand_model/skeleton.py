"""Joint angles to 21 keypoints, in MediaPipe's order: the wrist, then thumb to little finger.

At rest the hand is a right one, palm down, with its wrist at the origin and its fingers along y.
"""

from dataclasses import dataclass, field

import numpy as np

WRIST = 0
#: Each finger's four keypoints, from base to tip. The thumb comes first.
FINGERS = np.arange(1, 21).reshape(5, 4)
BONES = tuple((WRIST if joint % 4 == 1 else joint - 1, joint) for joint in range(1, 21))

#: Least and greatest degrees, (5, 4, 2): a finger's spread towards the thumb's side, then the
#: flexion of its three joints.
FINGER_LIMITS = np.array(
    [
        [(-30, 25), (-15, 45), (-10, 55), (-20, 80)],
        [(-10, 22), (-15, 90), (0, 105), (-5, 80)],
        [(-12, 12), (-15, 90), (0, 105), (-5, 80)],
        [(-18, 8), (-15, 90), (0, 105), (-5, 80)],
        [(-35, 8), (-15, 90), (0, 105), (-5, 80)],
    ],
    float,
)
#: The same for the wrist's turn towards the thumb and its flexion.
WRIST_LIMITS = np.array([(-30, 20), (-60, 70)], float)

#: Where each finger starts in the palm's frame, and the lengths of its three bones.
BASES = np.array(
    [(-1.5, 2.1, -0.5), (-2.5, 8.6, 0.0), (-0.4, 8.9, 0.25), (1.55, 8.4, 0.1), (3.25, 7.5, -0.25)]
)
LENGTHS = np.array(
    [(4.2, 3.1, 2.1), (4.2, 2.4, 1.6), (4.6, 2.8, 1.7), (4.3, 2.6, 1.7), (3.4, 1.9, 1.5)]
)
THUMB_REST = {"yaw": 40, "pitch": -12, "roll": -55}


def turn(yaw: float = 0, pitch: float = 0, roll: float = 0) -> np.ndarray:
    """The rotation by degrees about y (roll), then x (pitch), then z (yaw)."""
    angles = np.radians([yaw, pitch, roll])
    (cz, cx, cy), (sz, sx, sy) = np.cos(angles), np.sin(angles)
    return (
        np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
        @ np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
        @ np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    )


@dataclass(frozen=True)
class Pose:
    """Angles as in the limits, which clip them; the forearm's rotation; the wrist's position."""

    fingers: np.ndarray = field(default_factory=lambda: np.zeros((5, 4)))
    wrist: np.ndarray = field(default_factory=lambda: np.zeros(2))
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    position: np.ndarray = field(default_factory=lambda: np.zeros(3))
    left: bool = False


@dataclass(frozen=True)
class Skeleton:
    """A frame's columns point away from the thumb, along the bone and out of the hand's back."""

    joints: np.ndarray  # (21, 3)
    frames: np.ndarray  # (21, 3, 3), of the bone that starts at each joint
    forearm: np.ndarray  # (3, 3)

    def at(self, joint: int, *offset: float) -> np.ndarray:
        """The point at ``offset`` in a joint's frame."""
        return self.joints[joint] + self.frames[joint] @ offset

    def on_forearm(self, *offset: float) -> np.ndarray:
        return self.joints[WRIST] + self.forearm @ offset


def articulate(pose: Pose) -> Skeleton:
    fingers = np.clip(pose.fingers, FINGER_LIMITS[..., 0], FINGER_LIMITS[..., 1])
    sideways, flexion = np.clip(pose.wrist, *WRIST_LIMITS.T)
    forearm = pose.rotation @ np.diag([-1.0 if pose.left else 1.0, 1, 1])
    palm = forearm @ turn(yaw=sideways, pitch=-flexion)
    joints, frames = np.empty((21, 3)), np.empty((21, 3, 3))
    joints[WRIST], frames[WRIST] = pose.position, palm
    for finger, (spread, *flexions) in enumerate(fingers):
        base, *_, tip = FINGERS[finger]
        joints[base] = pose.position + palm @ BASES[finger]
        frame = palm @ turn(yaw=spread)
        if finger == 0:
            frame = frame @ turn(**THUMB_REST)
        for joint, angle, length in zip(range(base, tip), flexions, LENGTHS[finger], strict=True):
            frames[joint] = frame = frame @ turn(pitch=-angle)
            joints[joint + 1] = joints[joint] + length * frame[:, 1]
        frames[tip] = frame
    return Skeleton(joints, frames, forearm)
