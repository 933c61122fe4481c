"""Finding the unreadable files in the user's part of the list before they get to them."""

from functools import partial

from ...media import UnreadableImage, check_image
from ...project import Item
from ..dataset import Dataset
from .jobs import Lane, Latest

_PAGE = 50


class FileChecks:
    def __init__(self, dataset: Dataset, lane: Lane) -> None:
        self._dataset = dataset
        self._faults: Latest[dict[int, str]] = Latest(lane)
        self._checked: set[int] = set()

    def restart(self) -> None:
        """The list is another now."""
        self._checked.clear()
        self._faults.cancel()

    def advance(self, items: list[Item], index: int) -> dict[int, str]:
        """The faults that have just been found around ``index``, by item."""
        page = index // _PAGE
        if page in self._checked:
            return {}
        near = items[page * _PAGE : (page + 2) * _PAGE]
        if (found := self._faults.get(page, partial(self._check, near))) is not None:
            self._checked.add(page)
        return found or {}

    def _check(self, items: list[Item]) -> dict[int, str]:
        faults = {}
        for item in items:
            try:
                if not item.is_in_video:
                    check_image(self._dataset.path_of(item))
            except UnreadableImage as error:
                faults[item.id] = str(error)
        return faults
