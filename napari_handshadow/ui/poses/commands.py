"""What the keypoints' keys do, and when poses may be approved."""

from collections.abc import Callable

from ...project import Poses, ProjectError
from ...workflow.editing.session import Session
from ...workflow.poses.fitting import is_poor
from ..painter import Painter, Tool
from .overlay import PoseOverlay


class PoseCommands:
    def __init__(self, overlay: PoseOverlay, painter: Painter) -> None:
        self._overlay, self._painter = overlay, painter
        self._warned_of: Poses | None = None

    @property
    def by_name(self) -> dict[str, Callable[[Session], None]]:
        return {
            Tool.KEYPOINTS: self._switch,
            "flip": lambda session: self._on_hand(session, session.poses.flip),
            "delete_hand": lambda session: self._on_hand(session, session.poses.delete),
            "add_hand": self._add,
        }

    def to_approve(self, session: Session) -> Poses | None:
        """None where the mask is approved alone. It raises if the user must look first."""
        if not session.poses.is_on or session.poses.problem or session.image.problem:
            return None
        if session.poses.is_preparing:
            raise ProjectError("Not approved: keypoints are being prepared, for about a minute.")
        poses = session.poses.current
        if poses is None or poses != self._overlay.seen:
            raise ProjectError("Not approved: the keypoints were not on screen yet.")
        is_doubtful = any(is_poor(pose) and not pose.is_corrected for pose in poses)
        if is_doubtful and poses not in (self._warned_of, session.image.annotation.approved_poses):
            self._warned_of = poses
            raise ProjectError("Not approved: a poor match. If it is right, approve it again.")
        return poses

    def _switch(self, session: Session) -> None:
        """Between the keypoints and the brush. The first use turns them on."""
        if not session.poses.is_offered:
            raise ProjectError("Keypoints need the Hand class. Turn it on under Classes.")
        session.set_keypoints(True)
        is_in_use = self._painter.tool == Tool.KEYPOINTS
        self._painter.choose_tool(Tool.BRUSH if is_in_use else Tool.KEYPOINTS)

    def _add(self, session: Session) -> None:
        if session.poses.is_on:
            self._painter.choose_tool(Tool.KEYPOINTS)
            self._overlay.is_adding = not self._overlay.is_adding

    def _on_hand(self, session: Session, change: Callable[[int], None]) -> None:
        if session.poses.shown and not session.view.removal:
            change(self._overlay.hand)
