"""The part of a session that is about keypoints: the poses on screen, and the user's edits."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from ...labels import HAND
from ...project import Pose, Poses, ProjectError
from ...project.poses import MOST_HANDS
from ..editing import edits
from ..editing.jobs import Lane
from ..editing.open_image import OpenImage
from ..warm_up import POSES, warm_up
from .fitting import Fitter, Point, rehearse, toggled

if TYPE_CHECKING:
    from ..editing.session import Session


class PoseWork:
    """Use it from the session's thread. A hand is known by its place in `shown`."""

    def __init__(self, session: "Session", lane: Lane, wake: Callable[[], None]) -> None:
        #: How many prototypes have been built, of how many, while that is under way.
        self.progress: tuple[int, int] | None = None
        #: Why the open image has no suggested poses.
        self.problem: str | None = None
        self._session, self._lane, self._wake = session, lane, wake
        self._preparation: Future[None] | None = None
        self._dragged: Poses | None = None
        self._is_found = False

    @property
    def is_offered(self) -> bool:
        return HAND in self._session.project.labelled

    @property
    def is_on(self) -> bool:
        return self._session.project.settings.keypoints and self.is_offered

    @property
    def is_preparing(self) -> bool:
        return bool(self.is_on and self._preparation and not self._preparation.done())

    @property
    def is_busy(self) -> bool:
        is_due = self.is_on and not (self._session.clips.is_playing or self._session.image.problem)
        return is_due and not (self._is_found or self.problem)

    @property
    def shown(self) -> Poses | None:
        """The user's or else the newest suggestion, which may be that of the mask before."""
        image = self._session.image
        if not (self.is_on and image.is_editable):
            return None
        if self._dragged is not None:
            return self._dragged
        own = image.annotation.poses
        return image.fitter.suggested if image.fitter and own is None else own

    @property
    def current(self) -> Poses | None:
        """`shown`, unless it is about to be replaced."""
        is_own = self._session.image.annotation.poses is not None
        return self.shown if is_own or self._is_found else None

    def advance(self) -> None:
        """After the open image has been advanced."""
        self.problem, self._is_found = None, False
        if not self.is_on:
            return
        self._preparation = self._preparation or self._lane.submit(self._prepare)
        try:
            if self._preparation.done() and not self._session.clips.is_playing:
                self._preparation.result()
                self._is_found = self._find(self._session.image)
        except Exception as error:  # the mask can still be labelled
            self.problem = f"No keypoints can be suggested: {error}"

    def look_ahead(self, following: OpenImage) -> None:
        if self._is_found and following.photo and following.mask and following.mask_is_current:
            work = partial(Fitter, following.photo.pixels, following.mask.labels)
            following.fitting.request(following.mask, work)

    # Editing

    def drag(self, hand: int, point: int, place: Point) -> None:
        """Shows the pose bent to the point. Nothing is stored before `move`."""
        self._dragged = self._with(
            hand, lambda fit, pose: fit.moved(pose, point, place, quick=True)
        )

    def cancel_drag(self) -> None:
        self._dragged = None

    def move(self, hand: int, point: int, place: Point) -> None:
        try:
            poses = self._with(hand, lambda fitter, pose: fitter.moved(pose, point, place))
        finally:
            self.cancel_drag()
        self._store(poses)

    def free(self, hand: int, point: int) -> None:
        self._store(self._with(hand, lambda fitter, pose: fitter.freed(pose, point)))

    def toggle_visible(self, hand: int, point: int) -> None:
        self._store(self._with(hand, lambda _, pose: toggled(pose, point)))

    def flip(self, hand: int) -> None:
        self._store(self._with(hand, Fitter.flipped))

    def delete(self, hand: int) -> None:
        self._store(tuple(pose for n, pose in enumerate(self._editable()[1]) if n != hand))

    def add(self, wrist: Point, knuckle: Point) -> None:
        """A hand from its wrist and its middle finger's knuckle."""
        fitter, poses = self._editable()
        if len(poses) >= MOST_HANDS:
            raise ProjectError(f"An image has at most {MOST_HANDS} poses.")
        self._store((*poses, fitter.added(wrist, knuckle)))

    def reset(self) -> None:
        """They follow the mask again."""
        if self._session.image.annotation.poses is not None:
            self._store(None)

    def _editable(self) -> tuple[Fitter, Poses]:
        fitter, poses = self._session.image.fitter, self.shown
        if fitter is None or poses is None:
            raise ProjectError(self.problem or "The keypoints are not ready yet.")
        return fitter, poses

    def _with(self, hand: int, change: Callable[[Fitter, Pose], Pose]) -> Poses:
        fitter, poses = self._editable()
        return tuple(change(fitter, pose) if n == hand else pose for n, pose in enumerate(poses))

    def _store(self, poses: Poses | None) -> None:
        self._session.edit(edits.posed(self._session.image.annotation, poses))

    def _find(self, image: OpenImage) -> bool:
        if not (image.photo and image.mask and image.mask_is_current):
            return False
        found = image.fitting.get(
            image.mask, partial(Fitter, image.photo.pixels, image.mask.labels)
        )
        image.fitter = found or image.fitter
        return found is not None

    def _prepare(self) -> None:
        def show(done: int, total: int) -> None:
            self.progress = (done, total) if done < total else None
            self._wake()

        warm_up().wait()  # the mask comes first
        warm_up(POSES).wait(show)
        from ...pose import load_prototypes

        load_prototypes(show)
        rehearse()
