"""Gestures as paths through a shape transition network.

``observe`` reads a clip's frames once. Everything else can work from what it returns.
"""

from .detection import Reading, Tag
from .model import GestureModel, learn_gestures
from .network import Network, Node, Path
from .observations import Observations, observe
from .tracking import Track, predict

__all__ = [
    "GestureModel",
    "Network",
    "Node",
    "Observations",
    "Path",
    "Reading",
    "Tag",
    "Track",
    "learn_gestures",
    "observe",
    "predict",
]
