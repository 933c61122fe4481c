"""From a path that the user names to a project and its list of images."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..formats import MANIFEST_NAME, ExportError, LabelsError
from ..formats.layouts.own import photos_of
from ..labels import HAND, LIT, TASK_CLASSES
from ..media import (
    IMAGE_SUFFIXES,
    VIDEO_SUFFIXES,
    Found,
    UnreadableImage,
    composed,
    find_images,
    find_one,
    is_text,
    natural_order,
)
from ..project import (
    PROJECT_NAME,
    PROJECT_SUFFIX,
    DamagedLabels,
    Item,
    Project,
    ProjectError,
    Status,
    find_project,
    place_project,
)
from ..project.checks import stays_inside
from ..project.location import at_home, full_path, projects_of
from ..project.permissions import may_read, permit
from ..project.store import Exists
from .clips.clip import Clip, clips_of
from .clips.listing import check_frames, count_frames, mark_as_clip
from .following import follow_files

AnyPath = str | os.PathLike[str]

_KINDS = "JPEG, PNG, TIFF, BMP or WebP images, or MP4, MOV, MKV or AVI videos"


class NewProject(ProjectError):
    """The source has no project yet. Ask what is being labelled, and open it again."""

    def __init__(self, source: Path, *, is_clips: bool) -> None:
        super().__init__(f"{source} has no labels yet.")
        #: Whether it holds clips alone.
        self.is_clips = is_clips

    @property
    def usual_classes(self) -> tuple[int, ...]:
        """In a clip, whatever moves has the hand's class."""
        return TASK_CLASSES["hand" if self.is_clips else "shadow"]


@dataclass
class Dataset:
    project: Project
    #: The folder or the image that was opened: the project's root, or something under it.
    source: Path
    items: list[Item]
    #: What the user should know about the opening.
    notices: list[str] = field(default_factory=list)
    #: By the `Item.clip` of their frames.
    clips: dict[str, Clip] = field(default_factory=dict)

    @property
    def photos(self) -> list[Item]:
        """The items that are no clip's frames."""
        return [item for item in self.items if not item.clip]

    @property
    def has_suggestions(self) -> bool:
        """Whether any item's labels are still the model's to make."""
        return any(item.status in (Status.NEW, Status.SUGGESTED) for item in self.items)

    @property
    def shared_folder(self) -> str:
        """What all the items' paths start with, such as ``images/``; it tells none apart."""
        shared = posixpath.commonpath(list({posixpath.dirname(i.path) for i in self.items}))
        return f"{shared}/" if shared else ""

    def path_of(self, item: Item) -> Path:
        return self.project.root / item.path

    def place_in_clip(self, item: Item) -> dict[str, Any]:
        """What exports record of a frame: its clip, its number and its time. Nothing of a photo."""
        if not item.clip:
            return {}
        clip = self.clips[item.clip]
        number, time = clip.number_of(item), None
        with suppress(UnreadableImage, IndexError):  # reading the frame will name the fault
            time = times[number] if (times := clip.frames.times) else None
        return {"clip": clip.title, "frame": number, "time": time}

    def read_statuses(self) -> None:
        """Bring the items up to date with what other writers have done."""
        statuses = {item.id: item.status for item in self.project.items()}
        for item in self.items:
            item.status = statuses[item.id]


def open_dataset(
    source: Path,
    project_file: Path | None = None,
    classes: Collection[int] | None = None,
    clip: bool | None = None,
) -> Dataset:
    """Open a folder, an image, a video or a project file. A new project labels ``classes``.

    ``clip`` says whether a folder's images are frames. The project remembers it.
    """
    source = _checked(source)
    if source.suffix.lower() == PROJECT_SUFFIX and source.is_file():
        return _list(_writable(Project(source, check=True)), clip=clip)
    folder = source if source.is_dir() else source.parent
    project_file = project_file and full_path(project_file)
    if project_file and project_file.is_dir():
        raise ProjectError(f"{project_file} is a folder. Name the project file itself.")
    existing = project_file or find_project(folder)
    if existing and existing.exists():
        return _list(_writable(Project(existing, check=True)), source, clip=clip)

    found = _search(source)
    if not (found.images or found.videos):
        projects = [name for name in found.markers if name.endswith(PROJECT_NAME)]
        if len(projects) == 1 and not project_file:
            return open_dataset(source / projects[0], clip=clip)
        raise ProjectError(" ".join([f"{source} has no {_KINDS}, to label.", *_notices(found)]))
    # What cannot be opened must not leave a project behind.
    if clip:
        check_frames(source, found)
    if not found.images and not (counted := count_frames(folder, found))[0]:
        raise ProjectError(" ".join(counted[1]))
    if classes is None:
        raise NewProject(source, is_clips=bool(clip) or not found.images)
    path = project_file or place_project(folder)
    try:
        project = Project.create(path, folder, classes)
    except Exists:  # another program has just made it
        project = Project(path)
    return _list(project, source, found, clip)


def open_or_begin(
    source: Path, project_file: Path | None, task: str | None, clip: bool | None = None
) -> tuple[Dataset, bool]:
    """The dataset, and whether its project is new. That labels ``task``, or what is usual.

    A project that holds no work yet changes over to ``task``.
    """
    if task and task not in TASK_CLASSES:
        raise ProjectError(f"The tasks are {' and '.join(TASK_CLASSES)}, not {task}.")
    try:
        dataset = open_dataset(source, project_file, clip=clip)
    except NewProject as new:
        classes = TASK_CLASSES[task] if task else new.usual_classes
        return open_dataset(source, project_file, classes, clip), True
    if task and (task == "hand") != (HAND in dataset.project.labelled):
        dataset.notices.append(_change_task(dataset.project, task))
    return dataset, False


@contextmanager
def begun(
    source: Path, project_file: Path | None, task: str | None, clip: bool | None = None
) -> Iterator[tuple[Dataset, bool]]:
    """`open_or_begin` for one job. Also gives whether nobody has said what a new project labels.

    A refused job takes its new project with it, or the editor would never ask what it labels.
    """
    dataset, is_new = open_or_begin(source, project_file, task, clip)
    is_unused = False
    try:
        with dataset.project as project:
            try:
                yield dataset, is_new and not task
            except (ExportError, LabelsError, ProjectError):
                is_unused = is_new and not project.sources.with_labels()
                raise
    finally:
        if is_unused:
            dataset.project.path.unlink()


def labelled_names(project: Project) -> str:
    """Such as "shadow, penumbra and hand"."""
    *others, last = (c.name.lower() for c in project.classes if c.labelled and c.id != LIT)
    return f"{', '.join(others)} and {last}" if others else last


def _change_task(project: Project, task: str) -> str:
    """Gives what to tell the user."""
    with project.transaction():
        if any(_holds_work(project, item) for item in project.items()):
            return (
                "--task is for new projects. This one's classes are in the editor, under Classes."
            )
        ids = TASK_CLASSES[task]
        wanted = [replace(c, labelled=c.id in ids) for c in project.classes if c.id <= HAND]
        for known in sorted(wanted, key=lambda known: not known.labelled):  # never none at all
            project.save_class(known)
    return f"The project held only suggestions, and now labels {labelled_names(project)}."


def _checked(source: Path) -> Path:
    source = at_home(source)
    if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on closed folders)
        raise ProjectError(f"{source} does not exist.")
    if source.is_dir():
        return source.resolve()
    if source.suffix.lower() not in (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, PROJECT_SUFFIX):
        raise ProjectError(f"{source} is not a folder or a project. Files must be {_KINDS}.")
    return source.parent.resolve() / source.name  # a linked photo belongs where its link is


def _writable(project: Project) -> Project:
    """The project itself or, if it is read-only, the user's own copy of it."""
    place = place_project(project.path.parent, project.path)
    if place == project.path:
        return project
    with project:
        return Project(place, check=True) if place.exists() else project.copy_to(place)


def _search(source: Path) -> Found:
    if source.is_dir():
        found = find_images(source, markers=(PROJECT_NAME, MANIFEST_NAME))
        if (photos := photos_of(source)) is not None:  # an export: its masks are not photos
            found.images = {n: size for n, size in found.images.items() if composed(n) in photos}
        return found
    return find_one(source)


def _list(
    project: Project,
    source: Path | None = None,
    found: Found | None = None,
    clip: bool | None = None,
) -> Dataset:
    try:
        if source:
            _settle_root(project, source, found := found or _search(source))
        else:
            source, found = project.root, _search_root(project)
        folder = (source if source.is_dir() else source.parent).relative_to(project.root)
        prefix = "".join(f"{part}/" for part in folder.parts)
        sizes = {prefix + name: size for name, size in found.images.items()}
        counts, notices = count_frames(project.root / folder, found)
        videos = {prefix + name: found.videos[name] for name in counts}
        files = {path: size for path, size in (sizes | videos).items() if _is_storable(path)}
        moved, replaced = follow_files(project, files)
        if clip is not None and found.images:
            if clip:
                check_frames(source, found)
            mark_as_clip(project, prefix, clip)
        counts = {path: counts[path.removeprefix(prefix)] for path in videos if path in files}
        for path, count in counts.items():
            project.sources.add_video(path, count)
        counts = dict.fromkeys(files, 1) | counts
        whole_folder, known = source.is_dir(), project.items()
        for item in known:
            # Labelled images stay listed when their file goes, so that the loss shows.
            is_within = item.path.startswith(prefix) if whole_folder else item.path in counts
            if is_within and item.frame >= counts.get(item.path, 0) and _holds_work(project, item):
                counts[item.path] = item.frame + 1
        items = [item for item in known if item.frame < counts.get(item.path, 0)]
        notices += _notices(found) + _listed(
            {
                "Labels followed their files to": moved,
                "Replaced since labelling, and not exported until approved again": replaced,
            }
        )
        if not items:
            raise ProjectError(" ".join([f"{source} has no images to label.", *notices]))
    except ProjectError:
        project.close()
        raise
    places = {path: place for place, path in enumerate(sorted(counts, key=natural_order))}
    items.sort(key=lambda item: (places[item.path], item.frame))
    if not (whole_folder or items[0].is_in_video):  # one frame on its own is a photo
        items[0].clip = None
    notices = _about_project(project, project.root / folder) + notices
    return Dataset(project, source, items, notices, clips_of(project.root, items))


def _search_root(project: Project) -> Found:
    """For a project that was named without its photos, and so may be a stranger's."""
    if not may_read(project.path, project.root):
        raise _without_photos(project, "which is outside its own folder")
    if not project.root.is_dir():
        raise _without_photos(project, "which is missing")
    found = _search(project.root)
    sizes = {*found.images.values(), *found.videos.values()}  # names may have changed
    if sizes and sizes.isdisjoint(project.sizes().values()):  # as in a folder of downloads
        raise _without_photos(project, "which holds only others")
    return found


def _settle_root(project: Project, source: Path, found: Found) -> None:
    """Make sure that the project's root holds ``source``, also where the photos were moved."""
    if source == project.root:
        permit(project.path, source)
        return
    is_permitted = may_read(project.path, project.root)
    if source.is_relative_to(project.root):
        if not is_permitted:
            raise _without_photos(project, "which is outside its own folder")
        return
    is_moved = source.is_dir() and not (is_permitted and project.root.exists())
    if not (is_moved and project.sizes().items() & (found.images | found.videos).items()):
        raise ProjectError(f"{project.path} labels {project.root}, not {source}.")
    project.set_root(source)


def _without_photos(project: Project, why: str) -> ProjectError:
    return ProjectError(
        f"{project.path} looks for its photos in {project.root}, {why}."
        f" Name the folder that they are in: handshadow FOLDER --project {project.path}"
    )


def _about_project(project: Project, opened_folder: Path) -> list[str]:
    notices = []
    if project.path.parent != opened_folder:
        notices.append(f"The labels are kept in {project.path}.")
    if project.path == project.root / PROJECT_NAME:
        notices += [
            f"Work from when this folder was read-only is in {other}. Merge it, then delete it."
            for other in projects_of(project.root)[1:]
        ]
    if len(project.teachers) < len(project.settings.teachers):
        notices.append(
            "It names a project to learn from that you have not chosen, which is not read."
            " Choose or forget it under Suggest."
        )
    return notices


def _is_storable(path: str) -> bool:
    return is_text(path) and stays_inside(path)


def _holds_work(project: Project, item: Item) -> bool:
    if item.status == Status.SUGGESTED:
        with suppress(DamagedLabels):  # they may have been work
            head = project.revisions.head(item.id)
            return not (head and head.annotation.is_untouched)
    return item.status != Status.NEW


def _notices(found: Found) -> list[str]:
    left_out = {
        "Left out, as they have their own project": [
            name.removesuffix(PROJECT_NAME) for name in found.markers if name.endswith(PROJECT_NAME)
        ],
        "Left out, as they cannot be read": found.closed_folders,
        "Left out, as their names are not valid text": [
            ascii(name) for name in found.images if not is_text(name)
        ],
        "Left out, as on Windows their names would lead out of the folder": [
            name for name in (*found.images, *found.videos) if not stays_inside(name)
        ],
    }
    return _listed(left_out | found.remarks)


def _listed(names_by_reason: dict[str, list[str]]) -> list[str]:
    return [
        f"{reason}: {', '.join(names[:5])}{' and more' * (len(names) > 5)}."
        for reason, names in names_by_reason.items()
        if names
    ]
