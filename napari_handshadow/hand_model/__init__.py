"""A jointed 3-D hand, and pictures of it in which hand, umbra and penumbra are known exactly.

Lengths are in centimetres. x points right, y up the picture, and z from the surface to the camera.
"""

from .optics import Camera, Light
from .poses import GESTURES, random_pose
from .render import Hand, Scene, render
from .scenes import random_scene
from .shape import Build
from .skeleton import BONES, FINGER_LIMITS, WRIST_LIMITS, Pose, Skeleton, articulate
from .surfaces import SURFACES

__all__ = [
    "BONES",
    "FINGER_LIMITS",
    "GESTURES",
    "SURFACES",
    "WRIST_LIMITS",
    "Build",
    "Camera",
    "Hand",
    "Light",
    "Pose",
    "Scene",
    "Skeleton",
    "articulate",
    "random_pose",
    "random_scene",
    "render",
]
