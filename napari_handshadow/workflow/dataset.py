"""From a path that the user names to a project and its list of images."""

import os
import posixpath
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..formats import MANIFEST_NAME
from ..formats.layouts.own import photos_of
from ..labels import HAND, TASK_CLASSES
from ..media import (
    IMAGE_SUFFIXES,
    VIDEO_SUFFIXES,
    Found,
    UnreadableImage,
    find_images,
    find_one,
    is_text,
    natural_order,
)
from ..project import (
    PROJECT_NAME,
    PROJECT_SUFFIX,
    Item,
    Project,
    ProjectError,
    Status,
    find_project,
    place_project,
)
from ..project.checks import stays_inside
from ..project.location import at_home, projects_of
from ..project.store import Exists
from .clips.clip import Clip, clips_of
from .clips.listing import check_frames, count_frames, mark_as_clip
from .following import follow_files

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
    """The dataset, and whether its project is new. That labels ``task``, or what is usual."""
    try:
        return open_dataset(source, project_file, clip=clip), False
    except NewProject as new:
        classes = TASK_CLASSES[task] if task else new.usual_classes
        return open_dataset(source, project_file, classes, clip), True


def set_task(project: Project, task: str) -> bool:
    """Label the task's classes instead. False, and no change, once the project holds any work."""
    with project.transaction():
        if any(_holds_work(project, item) for item in project.items()):
            return False
        ids = TASK_CLASSES[task]
        wanted = [replace(c, labelled=c.id in ids) for c in project.classes if c.id <= HAND]
        for known in sorted(wanted, key=lambda known: not known.labelled):  # never none at all
            project.save_class(known)
    return True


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
            found.images = {name: size for name, size in found.images.items() if name in photos}
        return found
    return find_one(source)


def _list(
    project: Project,
    source: Path | None = None,
    found: Found | None = None,
    clip: bool | None = None,
) -> Dataset:
    try:
        source = source or project.root
        if not source.exists():
            raise ProjectError(
                f"The photos of {project.path} were in {source}, which is missing."
                " If they were moved, open their folder with this project as --project."
            )
        found = found or _search(source)
        if not source.is_relative_to(project.root):
            _follow_root(project, source, found)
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
    if project.path.parent != project.root:
        notices.insert(0, f"The labels are kept in {project.path}.")
    if project.path == project.root / PROJECT_NAME:
        notices += [
            f"Work from when this folder was read-only is in {other}. Merge it, then delete it."
            for other in projects_of(project.root)[1:]
        ]
    return Dataset(project, source, items, notices, clips_of(project.root, items))


def _follow_root(project: Project, source: Path, found: Found) -> None:
    """For a project that is kept apart from its photos, when their folder has been moved."""
    is_moved = source.is_dir() and not project.root.exists()
    if not (is_moved and project.sizes().items() & (found.images | found.videos).items()):
        raise ProjectError(f"{project.path} labels {project.root}, not {source}.")
    project.set_root(source)


def _is_storable(path: str) -> bool:
    return is_text(path) and stays_inside(path)


def _holds_work(project: Project, item: Item) -> bool:
    head = project.revisions.head(item.id) if item.status == Status.SUGGESTED else None
    return item.status != Status.NEW and not (head and head.annotation.is_untouched)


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
