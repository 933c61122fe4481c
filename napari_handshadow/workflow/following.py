"""Keeping labels with their files when those are renamed, moved, swapped or replaced."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from itertools import count

from ..media import UnreadableImage, composed, digest_of, is_video, natural_order
from ..project import Project, ProjectError
from ..project.sources import Source

#: Where more files than this could be meant, as when all have one size, they are not all read.
_MANY = 64
_SAMPLED = 16


def follow_files(project: Project, sizes: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """Bring the project's sources up to date with the files that were found, by their paths.

    Gives the new paths of those whose labels moved, and the files that have taken the place of
    labelled ones. Only files that could be a lost one, or have changed, are read.
    """
    while True:
        search = _Search(project, sizes)
        changed, added = search.outcome()
        if not (changed or added):
            break
        try:
            with project.transaction():
                if project.sources.all() != search.sources:  # another program has just opened it
                    continue
                project.sources.update(changed)
                project.sources.add(added)
                _follow_clips(project, search)
        except ProjectError:
            if added or search.moves:  # the rest only saves time
                raise
        break
    return sorted(search.moves.values(), key=natural_order), sorted(
        search.replaced, key=natural_order
    )


class _Search:
    def __init__(self, project: Project, sizes: Mapping[str, int]) -> None:
        self.sources = project.sources.all()
        self._at = {source.path: source for source in self.sources}
        self._root, self._sizes = project.root, sizes
        self._stamps = {path: self._stamp(path) for path in sizes}
        self._labelled = project.sources.with_labels()
        self._mark = cache(project.sources.mark)
        #: The files that are new or have changed since the project last saw them.
        self._fresh = {
            path
            for path, stamp in self._stamps.items()
            if path not in self._at or self._at[path].stamp != stamp
        }
        self._digests: dict[tuple[str, int], str | None] = {
            (s.path, 0): s.digest
            for s in self.sources
            if s.digest and s.path in sizes and s.path not in self._fresh
        }
        self._by_size: dict[int, list[str]] = defaultdict(list)
        for path, size in sizes.items():
            self._by_size[size].append(path)
        self._new = {_folded(path): path for path in sizes if path not in self._at}
        self._pass_over_a_copy()

        self._lost = {s for s in self.sources if s.id in self._labelled and self._is_lost(s)}
        self.moves: dict[Source, str] = {}
        self._taken: set[str] = set()
        for is_work in (True, False):
            self._match([s for s in self._lost if self._is_work(s) == is_work])
        self._match_by_name()
        stayed = (s for s in self._lost if s not in self.moves and s.path not in self._taken)
        self.replaced = [
            s.path
            for s in stayed
            if s.path in sizes and self._is_work(s) and self._digest(s.path, 0)
        ]

    @property
    def settled(self) -> set[str]:
        """The files that were where they are when the project last saw them."""
        return self._sizes.keys() - self._fresh

    def outcome(self) -> tuple[list[Source], list[Source]]:
        """The sources that differ now, and the new ones."""
        changed, held = [], set()
        for source in self.sources:
            now = source
            if path := self.moves.get(source):
                now = self._seen(source.id, path)._replace(digest=None)
            elif source.path in self._taken:
                now = source._replace(path=self._aside(source), stamp=None, digest=None)
            elif source.path in self._sizes:
                now = self._seen(source.id, source.path)
                if source in self._lost:
                    now = now._replace(size=source.size, digest=self._digest(source.path, 0))
                elif source.id in self._labelled:
                    now = now._replace(digest=None)
            held.add(now.path)
            if now != source:
                changed.append(now)
        return changed, [self._seen(0, path) for path in self._sizes if path not in held]

    def _pass_over_a_copy(self) -> None:
        """Copying a folder makes every file look changed. A few tell whether that is all it was."""
        touched = [
            source
            for source in self.sources
            if source.path in self._fresh
            and (source.size, source.digest) == (self._sizes[source.path], None)
        ]
        labelled = [source for source in touched if source.id in self._labelled]
        if len(labelled) > _MANY and not any(
            map(self._is_lost, labelled[:: len(labelled) // _SAMPLED])
        ):
            self._fresh -= {source.path for source in touched}

    def _is_lost(self, source: Source) -> bool:
        """Whether its path no longer leads to the file that was labelled."""
        path = source.path
        if path in self._sizes:
            if path not in self._fresh and not source.digest:
                return False
        elif source.size not in self._by_size and _folded(path) not in self._new:
            return False  # it cannot be found here, so it does not matter
        elif not (stamp := self._stamp(path)) or self._is_listed_in_other_letters(path):
            return True
        elif stamp == source.stamp and not source.digest:
            return False
        mark = self._mark(source.id)
        return bool(mark and self._digest(path, mark.frame) != mark.digest)

    def _is_listed_in_other_letters(self, path: str) -> bool:
        """On macOS and Windows the old name still works after a change of case."""
        other = self._new.get(_folded(path))
        with suppress(OSError):
            return bool(other and (self._root / other).samefile(self._root / path))
        return False

    def _is_work(self, source: Source) -> bool:
        mark = self._mark(source.id) if source.id in self._labelled else None
        return bool(mark and mark.is_work)

    def _match(self, lost: list[Source]) -> None:
        groups: dict[tuple[int, int], dict[str, list[Source]]] = defaultdict(dict)
        for source in sorted(lost, key=lambda source: natural_order(source.path)):
            if mark := self._mark(source.id):
                # The stamp's is the right size if it was labelled again after being replaced.
                for size in {source.size, _size_in(source.stamp)}:
                    groups[size, mark.frame].setdefault(mark.digest, []).append(source)
        for (size, frame), wanted in groups.items():
            copies = defaultdict(list)
            for path in self._candidates(size, [s for each in wanted.values() for s in each]):
                copies[self._digest(path, frame)].append(path)
            for digest, sources in wanted.items():
                for likeness in (_folded, posixpath.basename, posixpath.dirname, lambda _: ""):
                    self._pair(sources, copies[digest], likeness)

    def _candidates(self, size: int, lost: list[Source]) -> list[str]:
        paths, names = self._by_size.get(size, []), {posixpath.basename(s.path) for s in lost}
        is_work = self._is_work(lost[0])

        def is_free(path: str) -> bool:
            holder = self._at.get(path)
            if holder is None or holder in self._lost or holder.id not in self._labelled:
                return True
            return is_work and not self._is_work(holder)

        def is_likely(path: str) -> bool:
            is_news = path in self._fresh or (path, 0) in self._digests
            return is_news or len(paths) <= _MANY or posixpath.basename(path) in names

        return sorted(filter(is_free, filter(is_likely, paths)), key=natural_order)

    def _pair(
        self, sources: list[Source], paths: list[str], likeness: Callable[[str], str]
    ) -> None:
        """Among copies of one file, in order. A file that is new goes before an old copy."""
        free = defaultdict(list)
        for path in sorted(paths, key=lambda path: path not in self._fresh)[::-1]:
            if path not in self._taken:
                free[likeness(path)].append(path)
        for source in sources:
            if source not in self.moves and (alike := free[likeness(source.path)]):
                self._move(source, alike.pop())

    def _match_by_name(self) -> None:
        """For an image that was skipped without being read."""
        for source in self._lost:
            path = self._new.get(_folded(source.path))
            if path and path not in self._taken and not self._mark(source.id):
                self._move(source, path)

    def _move(self, source: Source, path: str) -> None:
        self.moves[source] = path
        self._taken.add(path)

    def _aside(self, source: Source) -> str:
        """A name for labels whose file is gone, and whose name another labelled file has taken."""
        stem, suffix = posixpath.splitext(source.path)
        names = (f"{stem} (replaced{f' {n}' * (n > 1)}){suffix}" for n in count(1))
        return next(name for name in names if name not in self._at and name not in self._sizes)

    def _seen(self, id: int, path: str) -> Source:
        return Source(id, path, self._sizes[path], self._stamps[path], self._digests.get((path, 0)))

    def _stamp(self, path: str) -> str | None:
        with suppress(OSError, ValueError):
            stat = os.stat(f"{self._root}/{path}")  # noqa: PTH116 (thrice as quick)
            return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"  # renaming sets the last
        return None

    def _digest(self, path: str, frame: int) -> str | None:
        if (path, frame) not in self._digests:
            self._digests[path, frame] = None
            with suppress(UnreadableImage):
                self._digests[path, frame] = digest_of(self._root / path, frame)
        return self._digests[path, frame]


def _follow_clips(project: Project, search: _Search) -> None:
    """A folder of frames stays a clip under its new name."""
    marked = project.settings.clips
    moves = ((source.path, path) for source, path in search.moves.items() if not is_video(path))
    steps = {(_folder(old), _folder(new)) for old, new in moves}
    tops = set()
    for old, new in steps:
        for top in filter(old.startswith, marked):
            below = old.removeprefix(top)
            if not new.startswith(marked):
                tops.add(new.removesuffix(below) if f"/{new}".endswith(f"/{below}") else new)
    # Not where frames were put among photos.
    settled = search.settled if tops else ()
    if found := sorted(top for top in tops if not any(path.startswith(top) for path in settled)):
        project.configure(clips=(*marked, *found))


def _folder(path: str) -> str:
    return path.removesuffix(posixpath.basename(path))


def _folded(path: str) -> str:
    return composed(path).casefold()


def _size_in(stamp: str | None) -> int:
    size = (stamp or "").partition(" ")[0]
    return int(size) if size.isdecimal() else -1
