"""From a path that the user names to a project and its list of images."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..formats import MANIFEST_NAME
from ..formats.own import photos_of
from ..media import IMAGE_SUFFIXES, Found, find_images, natural_order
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


class NewProject(ProjectError):
    """The source has no project yet. Ask what is being labelled, and open it again."""


@dataclass
class Dataset:
    project: Project
    #: The folder or the image that was opened: the project's root, or something under it.
    source: Path
    items: list[Item]
    #: What the user should know about the opening.
    notices: list[str] = field(default_factory=list)

    @property
    def shared_folder(self) -> str:
        """What all the items' paths start with, such as ``images/``; it tells none apart."""
        shared = posixpath.commonpath([posixpath.dirname(item.path) for item in self.items])
        return f"{shared}/" if shared else ""

    def path_of(self, item: Item) -> Path:
        return self.project.root / item.path

    def read_statuses(self) -> None:
        """Bring the items up to date with what other writers have done."""
        statuses = {item.id: item.status for item in self.project.items()}
        for item in self.items:
            item.status = statuses[item.id]


def open_dataset(
    source: Path, project_file: Path | None = None, classes: Collection[int] | None = None
) -> Dataset:
    """Open a folder, an image or a project file. A new project labels ``classes``."""
    source = _checked(source)
    if source.suffix.lower() == PROJECT_SUFFIX and source.is_file():
        return _list(_writable(Project(source)))
    folder = source if source.is_dir() else source.parent
    existing = project_file or find_project(folder)
    if existing and existing.exists():
        return _list(_writable(Project(existing)), source)

    found = _search(source)
    if not found.images:
        projects = [name for name in found.markers if name.endswith(PROJECT_NAME)]
        if len(projects) == 1 and not project_file:
            return open_dataset(source / projects[0])
        kinds = "JPEG, PNG, TIFF, BMP or WebP images"
        raise ProjectError(" ".join([f"{source} has no {kinds} to label.", *_notices(found)]))
    if classes is None:
        raise NewProject(f"{source} has no labels yet.")
    path = project_file or place_project(folder)
    return _list(Project.create(path, folder, classes), source, found)


def _checked(source: Path) -> Path:
    source = source.expanduser()
    if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on closed folders)
        raise ProjectError(f"{source} does not exist.")
    if source.is_dir():
        return source.resolve()
    if source.suffix.lower() not in (*IMAGE_SUFFIXES, PROJECT_SUFFIX):
        raise ProjectError(
            f"{source} is not a folder, a project or a JPEG, PNG, TIFF, BMP or WebP image."
        )
    return source.parent.resolve() / source.name  # a linked photo belongs where its link is


def _writable(project: Project) -> Project:
    """The project itself or, if it is read-only, the user's own copy of it."""
    place = place_project(project.path.parent, project.path)
    if place == project.path:
        return project
    with project:
        return Project(place) if place.exists() else project.copy_to(place)


def _search(source: Path) -> Found:
    if source.is_dir():
        found = find_images(source, markers=(PROJECT_NAME, MANIFEST_NAME))
        if (photos := photos_of(source)) is not None:  # an export: its masks are not photos
            found.images = {name: size for name, size in found.images.items() if name in photos}
        return found
    return Found({source.name: source.stat().st_size})


def _list(project: Project, source: Path | None = None, found: Found | None = None) -> Dataset:
    try:
        source = source or project.root
        if not source.exists():
            raise ProjectError(f"The photos of {project.path} were in {source}, which is missing.")
        if not source.is_relative_to(project.root):
            raise ProjectError(f"{project.path} labels {project.root}, not {source}.")
        found = found or _search(source)
        folder = (source if source.is_dir() else source.parent).relative_to(project.root)
        prefix = "".join(f"{part}/" for part in folder.parts)
        sizes = {prefix + name: size for name, size in found.images.items() if _is_text(name)}
        project.add_sources(sizes)
        whole_folder = source.is_dir()
        items = [
            item
            for item in project.items()
            if item.path in sizes
            # Labelled images stay listed when their file goes, so that the loss shows.
            or (whole_folder and item.path.startswith(prefix) and _holds_work(project, item))
        ]
        if not items:
            raise ProjectError(" ".join([f"{source} has no images to label.", *_notices(found)]))
    except ProjectError:
        project.close()
        raise
    items.sort(key=lambda item: (natural_order(item.path), item.frame))
    notices = _notices(found)
    if project.path.parent != project.root:
        notices.insert(0, f"The labels are kept in {project.path}.")
    return Dataset(project, source, items, notices)


def _holds_work(project: Project, item: Item) -> bool:
    head = project.revisions.head(item.id) if item.status == Status.SUGGESTED else None
    return item.status != Status.NEW and not (head and head.is_automatic)


def _is_text(name: str) -> bool:
    return name == name.encode(errors="replace").decode()


def _notices(found: Found) -> list[str]:
    left_out = {
        "Left out, as they have their own project": [
            name.removesuffix(PROJECT_NAME) for name in found.markers if name.endswith(PROJECT_NAME)
        ],
        "Left out, as they cannot be read": found.closed_folders,
        "Left out, as their names are not valid text": [
            ascii(name) for name in found.images if not _is_text(name)
        ],
    }
    return [
        f"{reason}: {', '.join(names[:5])}{' and more' * (len(names) > 5)}."
        for reason, names in left_out.items()
        if names
    ]
