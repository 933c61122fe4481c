"""The hand of ``hand_model`` as flat capsules, with their derivatives by each parameter.

A *state* is one vector: joint angles and the viewpoint in radians, the wrist's place in pixels,
the log of the pixels per centimetre, the hand's proportions, and two signs. One mirrors the
picture. The other reflects it in depth, which turns one hand's back into the other's palm and
leaves the outline as it is, so that only the photo can tell them apart.
"""

import numpy as np

from ..compiled import compiled
from ..hand_model.shape import ARM_PARTS, FINGER_PARTS, FOREARM, PALM_PARTS, End
from ..hand_model.skeleton import BASES, FINGERS, LENGTHS, THUMB_REST, WRIST

#: Places in a state, after the twenty finger angles.
WRIST_TURN, WRIST_FLEXION, YAW, PITCH, ROLL, ROW, COLUMN, LOG_SCALE = range(20, 28)
FINGER_GIRTH, PALM_GIRTH, WRIST_GIRTH, ARM_GIRTH, FINGER_LENGTH, THUMB_LENGTH = range(28, 34)
PALM_WIDTH, MIRROR, FACING = 34, 35, 36
#: All before ``MIRROR``, which is 1 or -1, vary smoothly. ``FACING`` is 0 until it is decided.
FREE, STATE_SIZE = MIRROR, FACING + 1
BACK, PALM = -1.0, 1.0
_NONE = -1
_ARM_SHARE = 0.4  # of the forearm: further up, an arm says nothing about the hand
#: By MediaPipe's convention these keypoints are not at the joints: the wrist is on the heel of the
#: hand, and the thumb's base is near the palm's edge.
_LANDMARKS = {0: (0, 1.2, 0), 1: (-1.3, 0.7, 0), 2: (-0.3, 0.5, 0.3)}
#: Seen from the palm, the wrist, the thumb's base and the knuckles are this much further on.
_PALM_ADVANCE = 0.9


class _Tree:
    """Links, each at an offset in its parent's frame and then turned about one axis."""

    def __init__(self) -> None:
        self.wiring: list[tuple[int, ...]] = []
        self.geometry: list[tuple[float, ...]] = []
        pitched = self.add(_NONE, axis=0, angle=PITCH)
        palm = self.add(pitched, axis=1, angle=ROLL)
        flexed = self.add(palm, axis=0, angle=WRIST_FLEXION)
        self.frames = {WRIST: palm, FOREARM: self.add(flexed, axis=2, angle=WRIST_TURN, sign=-1)}
        for finger in range(5):
            self._add_finger(finger, palm)
        self.nodes = [self._add_landmark(keypoint, palm) for keypoint in range(21)]

    def add(
        self,
        parent: int,
        offset: tuple[float, ...] = (0, 0, 0),
        stretch: tuple[int, int] = (0, _NONE),
        axis: int = 0,
        angle: int = _NONE,
        sign: float = 1,
        rest: float = 0,
    ) -> int:
        """``stretch`` is the offset's axis that a proportion scales, and that proportion."""
        self.wiring.append((parent, axis, angle, *stretch))
        self.geometry.append((*offset, sign, np.radians(rest)))
        return len(self.wiring) - 1

    def _add_finger(self, finger: int, palm: int) -> None:
        rest = 0 if finger else THUMB_REST["yaw"]
        link = self.add(palm, tuple(BASES[finger]), (0, PALM_WIDTH), 2, 4 * finger, rest=rest)
        if not finger:
            link = self.add(link, axis=0, rest=THUMB_REST["pitch"])
            link = self.add(link, axis=1, rest=THUMB_REST["roll"])
        stretch = 1, FINGER_LENGTH if finger else THUMB_LENGTH
        for step, length in enumerate((0, *LENGTHS[finger])):
            angle = 4 * finger + 1 + step if step < 3 else _NONE
            link = self.add(link, (0, length, 0), stretch, angle=angle, sign=-1)
            self.frames[FINGERS[finger, step]] = link

    def _add_landmark(self, keypoint: int, palm: int) -> int:
        link, offset = self.frames[keypoint], np.array(_LANDMARKS.get(keypoint, (0, 0, 0)))
        if keypoint != WRIST and keypoint not in FINGERS[:, 0]:
            return self.add(link, tuple(offset)) if offset.any() else link
        base = BASES[keypoint // 4] if keypoint != WRIST else 0
        link = self.add(palm, tuple(base + offset), (0, PALM_WIDTH))
        return self.add(link, (0, _PALM_ADVANCE / 2, 0), (1, FACING))

    def node(self, end: End) -> int:
        link = self.frames[end.joint]
        if any(end.offset):
            link = self.add(link, end.offset, (0, PALM_WIDTH if end.joint == WRIST else _NONE))
        if link not in self.nodes:
            self.nodes.append(link)
        return self.nodes.index(link)


def _shortened(start: End, end: End, blend: float) -> tuple[End, End, float]:
    near, far = (np.array([tip.radius, *tip.offset]) for tip in (start, end))
    radius, x, y, z = near + _ARM_SHARE * (far - near)
    return start, End(FOREARM, radius, (x, y, z)), blend


_tree = _Tree()
_PARTS = (*(_shortened(*part) for part in ARM_PARTS[:2]), *PALM_PARTS, *FINGER_PARTS)
#: Capsules come in this order: the arm's, the palm's, the fingers'.
FIRST_OF_PALM, FIRST_OF_FINGERS, CAPSULES = 2, 2 + len(PALM_PARTS), len(_PARTS)
#: Each capsule's two nodes. The first 21 nodes are the keypoints.
ENDS = np.array([[_tree.node(end) for end in part[:2]] for part in _PARTS])
THUMB_ROOT = [start.joint for start, *_ in _PARTS].index(FINGERS[0, 0])
RIM_POINTS = 5  # per capsule: two on either side, and its tip
WRIST_JOINT = _tree.node(End(WRIST, 0))
#: The proportion that scales each end's radius.
GIRTHS = np.array(
    [(WRIST_GIRTH, ARM_GIRTH)] * FIRST_OF_PALM
    + [(PALM_GIRTH, PALM_GIRTH)] * len(PALM_PARTS)
    + [(FINGER_GIRTH, FINGER_GIRTH)] * len(FINGER_PARTS)
)
# Blending swells the flesh a little beyond its capsules.
RADII = np.array([[end.radius + 0.15 * part[2] for end in part[:2]] for part in _PARTS])
_NODE_LINKS = np.array(_tree.nodes)
_WIRING, _GEOMETRY = np.array(_tree.wiring), np.array(_tree.geometry, float)
NODES = len(_NODE_LINKS)


@compiled
def _link_frames(state: np.ndarray) -> np.ndarray:
    """(links, 4, 3): each link's three axes and its origin, in centimetres."""
    frames = np.zeros((len(_WIRING) + 1, 4, 3))
    frames[_NONE, 0, 0] = frames[_NONE, 1, 1] = frames[_NONE, 2, 2] = 1.0
    for link in range(len(_WIRING)):
        parent, axis, angle = _WIRING[link, 0], _WIRING[link, 1], _WIRING[link, 2]
        along, proportion = _WIRING[link, 3], _WIRING[link, 4]
        turn = _GEOMETRY[link, 4] + (_GEOMETRY[link, 3] * state[angle] if angle >= 0 else 0.0)
        extra = _GEOMETRY[link, along] * state[proportion] if proportion >= 0 else 0.0
        cos, sin = (np.cos(turn), np.sin(turn)) if turn else (1.0, 0.0)
        one, two = (axis + 1) % 3, (axis + 2) % 3
        for k in range(3):
            origin = frames[parent, 3, k] + extra * frames[parent, along, k]
            for j in range(3):
                origin += _GEOMETRY[link, j] * frames[parent, j, k]
            frames[link, 3, k] = origin
            frames[link, axis, k] = frames[parent, axis, k]
            frames[link, one, k] = cos * frames[parent, one, k] + sin * frames[parent, two, k]
            frames[link, two, k] = cos * frames[parent, two, k] - sin * frames[parent, one, k]
    return frames


@compiled
def project(state: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In pixels: the nodes' row, column and height, (NODES, 3); the capsules' radii,
    (CAPSULES, 2); and the derivatives of row and column by the state, (NODES, 2, FREE)."""
    frames, scale = _link_frames(state), np.exp(state[LOG_SCALE])
    cos, sin = scale * np.cos(state[YAW]), scale * np.sin(state[YAW])
    row_x, row_y, col_x, col_y = -sin * state[MIRROR], -cos, cos * state[MIRROR], -sin
    nodes, slopes = np.empty((NODES, 3)), np.zeros((NODES, 2, FREE))
    for node in range(NODES):
        link = _NODE_LINKS[node]
        x, y, z = frames[link, 3, 0], frames[link, 3, 1], frames[link, 3, 2]
        row, col = row_x * x + row_y * y, col_x * x + col_y * y
        nodes[node, 0], nodes[node, 1] = state[ROW] + row, state[COLUMN] + col
        nodes[node, 2] = -scale * z if state[FACING] == PALM else scale * z
        slopes[node, 0, ROW] = slopes[node, 1, COLUMN] = 1.0
        slopes[node, 0, LOG_SCALE], slopes[node, 1, LOG_SCALE] = row, col
        slopes[node, 0, YAW], slopes[node, 1, YAW] = -col, row
        while link >= 0:
            parent, axis, angle = _WIRING[link, 0], _WIRING[link, 1], _WIRING[link, 2]
            along, proportion = _WIRING[link, 3], _WIRING[link, 4]
            if angle >= 0:
                u, v, w = x - frames[link, 3, 0], y - frames[link, 3, 1], z - frames[link, 3, 2]
                dx = _GEOMETRY[link, 3] * (frames[link, axis, 1] * w - frames[link, axis, 2] * v)
                dy = _GEOMETRY[link, 3] * (frames[link, axis, 2] * u - frames[link, axis, 0] * w)
                slopes[node, 0, angle] = row_x * dx + row_y * dy
                slopes[node, 1, angle] = col_x * dx + col_y * dy
            if 0 <= proportion < FREE:
                dx = _GEOMETRY[link, along] * frames[parent, along, 0]
                dy = _GEOMETRY[link, along] * frames[parent, along, 1]
                slopes[node, 0, proportion] += row_x * dx + row_y * dy
                slopes[node, 1, proportion] += col_x * dx + col_y * dy
            link = parent
    radii = np.empty((CAPSULES, 2))
    for capsule in range(CAPSULES):
        for end in range(2):
            radii[capsule, end] = scale * RADII[capsule, end] * (1 + state[GIRTHS[capsule, end]])
    return nodes, radii, slopes


@compiled
def nearest_capsules(
    nodes: np.ndarray, radii: np.ndarray, rows: np.ndarray, cols: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance from the silhouette, negative inside, and the capsule that gives it."""
    distances, nearest = np.full(len(rows), 1e9), np.zeros(len(rows), np.int64)
    for capsule in range(CAPSULES):
        start, end = ENDS[capsule, 0], ENDS[capsule, 1]
        row, col, radius = nodes[start, 0], nodes[start, 1], radii[capsule, 0]
        down, right, taper = nodes[end, 0] - row, nodes[end, 1] - col, radii[capsule, 1] - radius
        inverse = 1 / (down * down + right * right + 1e-9)
        for i in range(len(rows)):
            u, v = rows[i] - row, cols[i] - col
            along = min(max((u * down + v * right) * inverse, 0.0), 1.0)
            u, v = u - along * down, v - along * right
            distance = np.sqrt(u * u + v * v) - radius - along * taper
            nearest[i] = capsule if distance < distances[i] else nearest[i]
            distances[i] = min(distance, distances[i])
    return distances, nearest


@compiled
def foot(nodes: np.ndarray, capsule: int, row: float, col: float) -> tuple[float, float, float]:
    """How far along a capsule's axis the nearest place to a point is, and the step from there."""
    start, end = ENDS[capsule, 0], ENDS[capsule, 1]
    down, right = nodes[end, 0] - nodes[start, 0], nodes[end, 1] - nodes[start, 1]
    u, v = row - nodes[start, 0], col - nodes[start, 1]
    along = min(max((u * down + v * right) / (down * down + right * right + 1e-9), 0.0), 1.0)
    return along, u - along * down, v - along * right


@compiled
def rim_point(
    nodes: np.ndarray, radii: np.ndarray, capsule: int, point: int
) -> tuple[float, float, float, float, float]:
    """A point of a capsule's outline: how far along it is, its row and column, and its normal."""
    start, end = ENDS[capsule, 0], ENDS[capsule, 1]
    down, right = nodes[end, 0] - nodes[start, 0], nodes[end, 1] - nodes[start, 1]
    length = np.sqrt(down * down + right * right) + 1e-9
    along, side = (0.3 if point < 2 else 0.85), 1 - 2 * (point % 2)
    u, v = side * right / length, -side * down / length
    if point == RIM_POINTS - 1:
        along, u, v = 1.0, down / length, right / length
    radius = radii[capsule, 0] + along * (radii[capsule, 1] - radii[capsule, 0])
    row, col = nodes[start, 0] + along * down, nodes[start, 1] + along * right
    return along, row + radius * u, col + radius * v, u, v


def distance_from(state: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Pixels from a state's silhouette to (..., 2) points, negative inside."""
    rows, cols = np.ascontiguousarray(points.reshape(-1, 2).T, float)
    return nearest_capsules(*project(state)[:2], rows, cols)[0].reshape(points.shape[:-1])


def keypoints_of(state: np.ndarray) -> np.ndarray:
    return project(state)[0][:21, :2]
