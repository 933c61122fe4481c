"""Going back to an earlier approval, or over to a colleague's version."""

from dataclasses import replace
from datetime import datetime

from ...project import Annotation, Item, Project, ProjectError, Status, Version
from ..editing import edits
from ..editing.history import History


def state_of(version: Version) -> Annotation:
    """An approval without the edits that followed it. A colleague's version stays as it was."""
    old = version.revision.annotation
    if version.is_set_aside or old.approved is None or old.digest is None:
        return old
    whole = edits.approved(old, old.approved.unpack(), old.approved_classes, old.digest)
    return replace(whole, approved_method=old.approved_method, poses=old.approved_poses)


def describe(version: Version, now: Annotation) -> str:
    state = state_of(version)
    try:
        when = f"{datetime.fromisoformat(version.created).astimezone():%Y-%m-%d %H:%M}"
    except ValueError:
        when = version.created
    who = f" by {version.author}" if version.author else ""
    is_same = (state.approved, state.approved_poses) == (now.approved, now.approved_poses)
    is_current = state.status == Status.APPROVED and is_same
    remarks = [" (merged in)"] * version.is_set_aside + [" (in use)"] * is_current
    return f"{state.status.capitalize()} {when}{who}{''.join(remarks)}"


def restore(project: Project, item: Item, version: Version | None) -> None:
    """Use ``version`` or, with None, stay with the labels in use. Either settles the image's flags.

    It is one more step in the image's history, so nothing is lost and Undo takes it back.
    """
    if version and version.revision.item != item.id:
        raise ProjectError(f"That is not a version of {item.name}.")
    history = History(project)
    with project.transaction():
        if not (head := history.head(item.id)):
            raise ProjectError(f"{item.name} has no labels yet.")
        now = head.annotation
        state = state_of(version) if version else now
        # A draft does not undo an approval, unless that was of a file since replaced.
        if not state.status.is_finished and now.approved and state.digest == now.digest:
            state = replace(
                state,
                status=Status.EDITED,
                approved=now.approved,
                approved_classes=now.approved_classes,
                approved_method=now.approved_method,
                approved_poses=now.approved_poses,
            )
        state = edits.settled(replace(state, settled=now.settled), project.findings.flags(item.id))
        if state != now:
            history.edit(item.id, head, now, state)
            history.save_or_raise()
