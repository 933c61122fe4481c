"""Which images the list shows and in what order, and the ways to check many of them."""

from functools import partial

from ...project import Status
from ...workflow.editing.session import Session
from ...workflow.review.judging import find_disputes, rate_uncertainty, unrated
from ...workflow.review.merging import merge
from ...workflow.review.queue import FILTERS, counts, queue
from ..editor import Editor
from ..keys import Keys
from .background import KEPT, BackgroundJob, Work
from .parts import Panel, button, choices, plain_tip
from .review_grid import Bookmark, Grid
from .review_versions import Versions

_ORDERS = {"By name": "name", "Least sure first": "uncertain", "Surest first": "certain"}
_FLAGS = FILTERS[-2:]


class Reviewing(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self._session: Session | None = None
        self._counted: object = None
        self._bookmark = Bookmark()
        #: Where the user was when the latest job began.
        self._place: object = None
        self.filter = choices({name: name for name in FILTERS}, "Which images the list shows.")
        self.order = choices(_ORDERS, "By how much of each mask the model expects to be wrong.")
        self.filter.activated.connect(lambda: editor.change(self._arrange))
        self.order.activated.connect(self._on_order)
        self.unsure = self.command_button(
            "unsure", "Unsure", "Stripes where the model is unsure, or disagrees with the labels."
        )
        self.unsure.setCheckable(True)
        self.rating = BackgroundJob(editor, keys, "Rate the rest", self._rating, KEPT)
        self.checking = BackgroundJob(editor, keys, "Find disputed labels", self._checking, KEPT)
        self.merging = BackgroundJob(
            editor, keys, "Merge a colleague's project…", self._merge, KEPT
        )
        tip = "Flags approved labels that a model, taught by the other images, strongly disputes."
        self.checking.start.setToolTip(plain_tip(tip))
        self.rating.ended.connect(self._on_rated)
        for job in (self.rating, self.checking, self.merging):
            job.start.clicked.connect(self._note_place)
        self.checking.ended.connect(lambda _: self._after_job("disputed"))
        self.merging.ended.connect(lambda _: self._after_job("conflicts"))
        self.rating.hide()

        self.add_row(self.filter, self.order)
        self.add_row(self.rating)
        self.add_row(
            button("Grid…", lambda: editor.change(self._open_grid), "Approve many at once."),
            button("Versions…", lambda: editor.change(self._open_versions), "Restore one."),
            self.unsure,
        )
        self.add_row(self.checking)
        self.add_row(self.merging)

    def show_session(self, session: Session) -> None:
        if session is not self._session:
            self._session, self._counted, self._bookmark = session, None, Bookmark()
            self.filter.setCurrentIndex(0)
            self.order.setCurrentIndex(0)
        self.order.setItemText(0, "Largest first" if session.shown in _FLAGS else "By name")
        self.unsure.setChecked(session.view.unsure)
        image = session.image
        state = image.item.id, image.item.status, len(image.flags), session.reloads
        if state != self._counted:
            self._counted = state
            for place, (name, count) in enumerate(counts(session.dataset).items()):
                self.filter.setItemText(place, f"{name.capitalize()} ({count})")

    def _arrange(self, session: Session, stay: bool = False) -> None:
        show, order = self.filter.currentData(), self.order.currentData()
        items = [item for item, _ in queue(session.dataset, show, order)]
        if not items:
            self.editor.notice = f"There are no {show}{' images' * (show != 'conflicts')}."
            self.filter.setCurrentIndex(FILTERS.index(session.shown))
        else:
            self._bookmark.item = None
            session.arrange(items, show, stay=stay or (order == "name" and show not in _FLAGS))

    def _on_order(self) -> None:
        session = self.editor.session
        assert session
        is_rated = self.order.currentData() == "name" or not unrated(
            session.dataset, session.project
        )
        if is_rated:
            self.editor.change(self._arrange)
        elif not self.rating.is_running:
            self.rating.show()
            self.rating.start.click()

    def _on_rated(self, error: BaseException | None) -> None:
        self.rating.setVisible(error is not None or bool(self.rating.failures))
        self._after_job(None)

    def _note_place(self) -> None:
        self._place = self.editor.session and _place_in(self.editor.session)

    def _after_job(self, flag: str | None) -> None:
        """Someone who has gone on labelling meanwhile is not taken from their image."""

        def take_in(session: Session) -> None:
            has_waited = self._place == _place_in(session)
            session.reload()
            if flag is None:
                self._arrange(session, stay=not has_waited)
            elif has_waited and counts(session.dataset)[flag]:
                self.filter.setCurrentIndex(FILTERS.index(flag))
                self.order.setCurrentIndex(0)
                self._arrange(session)

        self.editor.change(take_in)

    def _rating(self, session: Session) -> Work:
        return partial(rate_uncertainty, session.dataset, session.learner.learned)

    def _checking(self, session: Session) -> Work:
        return partial(find_disputes, session.dataset, session.learner.deep)

    def _merge(self, session: Session) -> Work | None:
        chosen = self.pick_project("Your colleague's project")
        return partial(merge, session.dataset, chosen) if chosen else None

    def _open_grid(self, session: Session) -> None:
        session.history.save_or_raise()
        is_of_finished = session.shown in (Status.APPROVED, Status.SKIPPED, *_FLAGS)
        items = [item for item in session.items if is_of_finished or not item.status.is_finished]
        if items:
            Grid(self, self.editor, session, items, self._bookmark).show()
        else:
            self.editor.notice = "All of these are finished. Show the approved to look them over."

    def _open_versions(self, session: Session) -> None:
        session.history.save_or_raise()
        head = session.image.head
        if head and session.project.versions.of(head.item):
            Versions(self, self.editor, session, head).show()
        else:
            self.editor.notice = "This image has no approved version yet."


def _place_in(session: Session) -> object:
    return session.image.item.id, session.image.head
