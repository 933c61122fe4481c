"""A hand's 3-D pose, by matching the appearances of ``hand_model`` to a photo and its labels."""

from ..hand_model import BONES
from .cache import load_prototypes
from .fitter import PoseFitter, estimate_poses
from .hand_pose import ANGLE_NAMES, KEYPOINT_NAMES, HandPose

__all__ = [
    "ANGLE_NAMES",
    "BONES",
    "KEYPOINT_NAMES",
    "HandPose",
    "PoseFitter",
    "estimate_poses",
    "load_prototypes",
]
