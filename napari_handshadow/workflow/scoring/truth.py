"""What is scored, against which labels, and how those are divided for cross-validation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...labels import IGNORE, LIT, PENUMBRA, SHADOW
from ...metrics import Agreement, agreement
from ...project import Annotation, Item, Project, ProjectError
from .. import labelling
from ..dataset import Dataset

FOLDS = 5


@dataclass(frozen=True)
class Target:
    """The pixels that have one of ``ids``, against all others."""

    name: str
    ids: tuple[int, ...]


def targets_of(project: Project) -> list[Target]:
    """Each class. The shadow includes its penumbra; where that is labelled, both parts follow."""
    names = {known.id: known.name for known in project.classes}
    ids = [id for id in project.labelled if id not in (LIT, PENUMBRA)]
    targets = [Target(names[id], (id, PENUMBRA) if id == SHADOW else (id,)) for id in ids]
    if PENUMBRA in project.labelled:
        targets += [Target(f"{names[SHADOW]}: umbra", (SHADOW,))]
        targets += [Target(f"{names[SHADOW]}: {names[PENUMBRA].lower()}", (PENUMBRA,))]
    return targets


@dataclass(frozen=True, eq=False)
class Truth:
    labels: np.ndarray
    vouched: tuple[int, ...]

    @classmethod
    def of(cls, annotation: Annotation, classes: tuple[int, ...]) -> "Truth":
        if annotation.approved is None:
            raise ProjectError("Its approval was taken back meanwhile.")
        vouched = labelling.vouched(annotation, classes)
        return cls(labelling.folded(annotation.approved, vouched), vouched)

    def scores(self, found: np.ndarray, targets: Iterable[Target]) -> dict[Target, Agreement]:
        """For the targets that these labels vouch for."""
        scored = self.labels != IGNORE
        return {
            target: agreement(np.isin(found, target.ids), np.isin(self.labels, target.ids), scored)
            for target in targets
            if self._vouches_for(target)
        }

    def _vouches_for(self, target: Target) -> bool:
        is_umbra = target.ids == (SHADOW,)
        return (PENUMBRA if is_umbra else target.ids[0]) in self.vouched


def approved_items(dataset: Dataset) -> list[tuple[Item, str]]:
    """Each with its photo's digest."""
    digests = {each.item: each.digest for each in dataset.project.revisions.approvals()}
    approved = [(item, digests[item.id]) for item in dataset.items if item.id in digests]
    if not approved:
        raise ProjectError(f"{dataset.source} has no approved labels to score against.")
    return approved


def folds_of(digests: Sequence[str]) -> list[int]:
    """Each photo's fold. Copies of one photo share theirs."""
    places = {digest: place for place, digest in enumerate(sorted(set(digests)))}
    return [places[digest] % FOLDS for digest in digests]
