"""Undo and redo for each image, and the edits that could not be saved yet."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...project import Annotation, Conflict, Project, ProjectError, Revision


class History:
    """Every step is a new revision, so the history outlives the program.

    A revision that cannot be saved stays here, counts as if it had been, and goes with the next
    save that works.
    """

    def __init__(self, project: Project, action: str | None = None) -> None:
        """With ``action``, all its steps belong to that one."""
        self._project, self._action = project, action
        self._unsaved: dict[int, list[Revision]] = {}
        self._touched: set[int] = set()
        #: Why edits are unsaved, or None when none is.
        self.failure: ProjectError | None = None
        #: Whether a copy of the project holds all the unsaved edits.
        self.is_copied = False

    @property
    def unsaved_items(self) -> set[int]:
        return set(self._unsaved)

    def head(self, item: int) -> Revision | None:
        if item in self._unsaved:
            return self._unsaved[item][-1]
        return self._project.revisions.head(item)

    def edit(self, item: int, head: Revision | None, old: Annotation, new: Annotation) -> Revision:
        """Go from ``head`` to ``new``. If ``old`` was only on screen, it is stored too."""
        if head is None:
            head = self._add(Revision(item, old))
        elif head.annotation != old or head.is_automatic:  # a batch may yet replace that one
            stored = head.annotation  # work on a file that has been replaced stays within reach
            is_left_behind = not stored.is_untouched and stored.digest not in (None, old.digest)
            undo = head.uuid if is_left_behind else head.undo
            head = self._add(Revision(item, old, parent=head.uuid, undo=undo))
        return self._add(Revision(item, new, parent=head.uuid, undo=head.uuid))

    def undo(self, head: Revision) -> Revision | None:
        if not (past := self._find(head.item, head.undo)):
            return None
        return self._add(Revision(head.item, past.annotation, head.uuid, past.undo, head.uuid))

    def redo(self, head: Revision) -> Revision | None:
        if not (future := self._find(head.item, head.redo)):
            return None
        return self._add(Revision(head.item, future.annotation, head.uuid, head.uuid, future.redo))

    def save(self) -> None:
        self.failure = None
        for item, revisions in list(self._unsaved.items()):
            try:
                self._append(revisions)
                del self._unsaved[item]
            except ProjectError as error:
                self.failure = error
                if not isinstance(error, Conflict):
                    return

    def save_or_raise(self) -> None:
        self.save()
        if self.failure:
            raise self.failure

    def keep_mine(self) -> None:
        """Settle a conflict: our edits follow the other writer's, which stay in the history."""
        self._unsaved = self._rebased_on(self._project)
        self.save()

    def save_copy(self, path: Path) -> None:
        """Write the whole project, with the unsaved edits, to a new file."""
        with self._project.copy_to(path) as copy:
            for revisions in self._rebased_on(copy).values():
                copy.revisions.append(revisions)
        self.is_copied = True

    def note_touched(self, items: Iterable[int]) -> None:
        """Items that got revisions in some other way, for `compact`."""
        self._touched.update(items)

    def compact(self) -> None:
        if self._touched and not self.failure:
            self._project.revisions.compact(self._touched)

    def _append(self, revisions: list[Revision]) -> None:
        first, *rest = revisions
        try:
            self._project.revisions.append(revisions)
        except Conflict:
            theirs = self._project.revisions.head(first.item)
            if not theirs or theirs.annotation.holds_work:
                raise
            # A suggestion gives way to us. So does an import, which Undo then reaches.
            undo = first.undo if theirs.annotation.is_untouched else theirs.uuid
            self._project.revisions.append([replace(first, parent=theirs.uuid, undo=undo), *rest])

    def _rebased_on(self, project: Project) -> dict[int, list[Revision]]:
        rebased = {}
        for item, (first, *rest) in self._unsaved.items():
            theirs = project.revisions.head(item)
            if theirs and theirs.uuid != first.parent:
                first = replace(first, parent=theirs.uuid, undo=theirs.uuid)
            rebased[item] = [first, *rest]
        return rebased

    def _add(self, revision: Revision) -> Revision:
        revision = replace(revision, action=self._action or revision.action)
        self._unsaved.setdefault(revision.item, []).append(revision)
        self._touched.add(revision.item)
        self.is_copied = False
        return revision

    def _find(self, item: int, uuid: str | None) -> Revision | None:
        if uuid is None:
            return None
        unsaved = (revision for revision in self._unsaved.get(item, ()) if revision.uuid == uuid)
        return next(unsaved, None) or self._project.revisions.get(uuid)
