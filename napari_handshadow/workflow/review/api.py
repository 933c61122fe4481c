"""Reviewing for callers that have paths: scripts, and the command."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

from ...project import Item, ProjectError, Version
from ...project.location import full_path
from ..batch_by_path import chosen_deep, learned_by, open_path
from ..batches.batch import Batch, Progress, no_progress
from ..batches.workers import ALL_CORES, Workers
from ..clips.model import Models
from ..dataset import AnyPath
from ..labelling import Recipe
from . import judging, merging, proofs, queue, versions


class Review:
    """An existing project, open for checking. Use it in a ``with`` block, from one thread.

    Images are named by their paths in the project, and a video's frames as ``walk.mp4#12``.
    To cancel a long call, raise from ``progress``.
    """

    def __init__(
        self, source: AnyPath, project: AnyPath | None = None, clip: bool | None = None
    ) -> None:
        self.dataset = open_path(source, project, clip)
        self._project = self.dataset.project
        self._items = {item.name: item for item in self.dataset.items}
        self._shared_folder = self.dataset.shared_folder
        #: Why the latest `thumbnails` left images out, by their paths.
        self.failures: dict[str, str] = {}

    def status(self) -> queue.Standing:
        self.dataset.read_statuses()
        return queue.standing(self.dataset)

    def images(self, show: str = "all", order: str = "name") -> dict[str, float | None]:
        """The paths in order, each with its uncertainty, or the score of its flag."""
        self.dataset.read_statuses()
        return {item.name: score for item, score in queue.queue(self.dataset, show, order)}

    def rate(
        self,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = no_progress,
    ) -> judging.Rated:
        """Rate the uncertainty of the unfinished images that have no rating."""
        workers = Workers(jobs, scheduler)
        learned = learned_by(self.dataset) if judging.unrated(self.dataset, self._project) else None
        return judging.rate_uncertainty(self.dataset, learned, progress, workers)

    def find_disputes(
        self,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = no_progress,
    ) -> judging.Checked:
        workers = Workers(jobs, scheduler)
        return judging.find_disputes(self.dataset, chosen_deep(self._project), progress, workers)

    def thumbnails(
        self,
        images: Iterable[AnyPath],
        *,
        size: tuple[int, int] = proofs.THUMBNAIL,
        as_stored: bool = False,
        progress: Progress = no_progress,
    ) -> Iterator[proofs.Proof]:
        """Each has its ``item`` and a ``picture``, and carries the labels that it shows.

        With ``as_stored``, no suggestion is made or renewed, and an image without one fails.
        """
        project, items = self._project, [self.item(image) for image in images]
        batch = Batch(project, progress, workers=ALL_CORES)
        self.failures = batch.failures
        work = partial(
            proofs.proof_of,
            settings=project.settings,
            recipe=Recipe.of(project, None if as_stored else learned_by(self.dataset)),
            classes=project.classes,
            size=size,
            as_stored=as_stored,
            models=Models(project.path, self.dataset.clips),
        )
        return (proof for _, proof in batch.run(work, batch.jobs(items)))

    def approve(self, thumbnails: Iterable[proofs.Proof]) -> proofs.Approved:
        """Approve exactly what they show, as one action."""
        return proofs.approve(self._project, thumbnails)

    def undo_approving(self) -> list[str]:
        """Take back the latest `approve` that still stands. Gives the paths."""
        ids = set(proofs.undo_approving(self._project))
        return [item.name for item in self._project.items() if item.id in ids]

    def versions(self, image: AnyPath) -> list[Version]:
        """Oldest first: its approvals, and colleagues' versions."""
        return self._project.versions.of(self.item(image).id)

    def restore(self, image: AnyPath, version: Version | None) -> None:
        """Use one of its `versions` or, with None, keep what is in use. Its flags are settled."""
        versions.restore(self._project, self.item(image), version)

    def merge(self, other: AnyPath, *, progress: Progress = no_progress) -> merging.Merged:
        return merging.merge(self.dataset, Path(other), progress)

    def item(self, image: AnyPath) -> Item:
        """By its path in the project, from the source or the working folder, or as listed."""
        path, root = Path(image), self._project.root
        listed, here = root / self._shared_folder / path, full_path(path.parent) / path.name
        for place in (root / path, self.dataset.source / path, here, listed):
            if place.is_relative_to(root) and (
                item := self._items.get(place.relative_to(root).as_posix())
            ):
                return item
        raise ProjectError(f"{image} is not an image of {self.dataset.source}.")

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
