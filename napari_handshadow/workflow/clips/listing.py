"""The clips among the files of a source that is being opened."""

import posixpath
from itertools import groupby
from pathlib import Path

from ...media import Found, FrameFolder, UnreadableImage, is_text, natural_order, open_video
from ...project import Project, ProjectError
from .clip import frames


def count_frames(folder: Path, found: Found) -> tuple[dict[str, int], list[str]]:
    """Of each video that can be read, and what to tell the user."""
    counts, notices = {}, []
    for name in sorted(filter(is_text, found.videos), key=natural_order):
        try:
            video = open_video(folder / name)
        except UnreadableImage as error:
            notices.append(f"{name} cannot be opened. {error}")
            continue
        counts[name] = len(video)
        if video.is_cut_short:
            notices.append(
                f"{name} is cut short, or its header is wrong. It opens as far as it goes:"
                f" {frames(len(video))}."
            )
    return counts, notices[:5] + [f"So it is with {len(notices) - 5} more."] * (len(notices) > 5)


def check_frames(source: Path, found: Found) -> None:
    if found.images and not source.is_dir():
        raise ProjectError(f"{source} is one image. A clip is a video, or a folder of frames.")
    for folder, names in groupby(sorted(found.images, key=natural_order), posixpath.dirname):
        try:
            FrameFolder([source / name for name in names]).check_sizes()
        except UnreadableImage as error:
            raise ProjectError(f"{source / folder} is not a clip. {error}") from error


def mark_as_clip(project: Project, prefix: str, clip: bool) -> None:
    others = tuple(marked for marked in project.settings.clips if not marked.startswith(prefix))
    if prefix.startswith(others):
        if not clip:
            raise ProjectError("A folder above this one was opened as a clip. Change it there.")
    elif (marked := (*others, prefix) if clip else others) != project.settings.clips:
        project.configure(clips=marked)
