"""Which mask belongs to which image, by their names."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from heapq import nsmallest
from pathlib import Path

from ...media import IMAGE_SUFFIXES, composed, is_hidden
from .frames import frame_in, match_frames

MASK_SUFFIXES = (*IMAGE_SUFFIXES, ".gif", ".npy")

#: What a name is filed under: as it is, in lower case, and also without its affixes.
_EXACT, _ANY_CASE, _BARE = "=", "~", "*"
_MASK_WORD = (
    r"masks?|labels?|labelids|gt|(?:ground[ _-]?)?truth|seg|segmentation|ann|annotations?"
    r"|pred|predictions?|predicted|probs?|probability|out|output|result|alpha|matte|binary"
    r"|shadow|hand"
)
_PHOTO_WORD = r"images?|imgs?|photos?|rgb|input|frames?|in"
_ROLE_FOLDER = re.compile(
    r"(shadow|jpeg)?(images?|masks?)|imgs?|photos?|frames|input|labels?|gt|(ground)?truth"
    r"|annotations?|segmentationclass"
)
_SPLIT_FOLDER = re.compile(r"(train|test|val)(ing|id|idation|_[ab])?")


def _affixes(words: str) -> re.Pattern[str]:
    return re.compile(rf"([ ._-]+({words}))+$|^({words})([ ._-]+|(?=\d)|$)|(?<=\d)({words})$")


_MASK_AFFIX, _PHOTO_AFFIX = _affixes(_MASK_WORD), _affixes(_PHOTO_WORD)
_LAST_MASK_WORD = re.compile(rf"[ ._-]+({_MASK_WORD})$")


@dataclass
class Matches:
    #: Each image's mask.
    pairs: dict[str, str] = field(default_factory=dict)
    #: Why each of the other masks has no image.
    left_out: dict[str, str] = field(default_factory=dict)


def find_files(folder: Path, suffixes: tuple[str, ...] = MASK_SUFFIXES) -> list[str]:
    """The files under ``folder``, relative to it and with forward slashes."""
    found = []
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:  # links may form a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        found += [prefix + n for n in files if n.lower().endswith(suffixes) and not is_hidden(n)]
    return sorted(found)


def match_names(
    images: Collection[str],
    masks: Iterable[str],
    photo_names: Collection[str] = (),
    first_frame: int | None = None,
) -> Matches:
    """Pair relative paths across extensions, letter case and affixes such as ``_mask``.

    Sub-folders tell equal names apart. Where two pairings are as good, neither is made.
    Those of ``masks`` in ``photo_names`` are a photo's own name, so their extension counts too.
    A video's frames are paired by their numbers, as `match_frames` does.
    """
    index = NameIndex([image for image in images if not frame_in(image)])
    masks = list(masks)
    frames, not_frames = match_frames(set(images), masks, first_frame)
    is_mirrored = any(index.known_folders(mask) for mask in masks)
    matches = Matches()
    claims: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for mask in masks:
        rank, candidates = index.candidates(mask, is_mirrored, mask in photo_names)
        if mask in frames and not candidates:
            candidates = {frames[mask]}
        if len(candidates) == 1:
            claims[min(candidates)].append((rank, mask))
        elif candidates:
            matches.left_out[mask] = f"It could belong to {_some(candidates)}."
        else:
            matches.left_out[mask] = not_frames.get(mask, "No image has this name.")
    for image, rivals in claims.items():
        # A closer folder settles it. A closer name does not: x.png and x_mask.png are both x's.
        closest = min(rank for rank, _ in rivals)
        best = [mask for rank, mask in rivals if rank == closest]
        if len(best) == 1:
            matches.pairs[image] = best[0]
        reason = f"{image} has more than one mask: {_some([mask for _, mask in rivals])}."
        matches.left_out |= {m: reason for _, m in rivals if m != matches.pairs.get(image)}
    return matches


class NameIndex:
    def __init__(self, images: Collection[str]) -> None:
        # Most names have one image, and a set for each would take ten times the memory.
        self._by_name: dict[str, str | set[str]] = {}
        self._by_folder: dict[str, set[str]] = defaultdict(set)
        self._by_place: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for image in images:
            folders = _folders(image)
            self._by_place[folders].add(image)
            for folder in folders:
                self._by_folder[folder].add(image)
            for key in _image_keys(image):
                known = self._by_name.setdefault(key, image)
                if isinstance(known, set):
                    known.add(image)
                elif known != image:
                    self._by_name[key] = {known, image}

    def named(self, name: str) -> set[str]:
        """The images that a path in a table or a dataset could mean."""
        return self.candidates(name, is_mirrored=False, is_photo=True)[1]

    def known_folders(self, mask: str) -> tuple[str, ...]:
        return tuple(folder for folder in _folders(mask) if folder in self._by_folder)

    def candidates(self, mask: str, is_mirrored: bool, is_photo: bool) -> tuple[int, set[str]]:
        """The images that the name fits best, after 0 if their folders are the mask's too."""
        known = self.known_folders(mask)
        same_place = self._by_place.get(known, set())
        within = [self._by_folder[folder] for folder in known]
        if is_mirrored and _folders(mask) and not known:  # b/0.png is not a/0.jpg's
            within = [same_place]
        for key in _mask_keys(mask, is_photo):
            named = self._by_name.get(key, set())
            named = {named} if isinstance(named, str) else named
            if beside := named & same_place:
                return 0, beside
            if found := _common([named, *within]):
                return 1, found
        return 1, set()


def _common(sets: list[set[str]]) -> set[str]:
    smallest, *others = sorted(sets, key=len)
    return smallest.intersection(*others) if others else smallest


def _image_keys(image: str) -> list[str]:
    *folders, name = _comparable(image).split("/")
    stem, _, extension = name.rpartition(".")
    flat = ["__".join([*folders[start:], stem]) for start in range(len(folders))]
    names = [name, f"{stem}_{extension}", stem, *flat]
    return [
        *(_EXACT + each for each in names),
        *(_ANY_CASE + each.casefold() for each in names),
        _BARE + _PHOTO_AFFIX.sub("", stem.casefold()),
    ]


def _mask_keys(mask: str, is_photo: bool) -> list[str]:
    """From the closest likeness to the loosest."""
    name = _comparable(mask).rpartition("/")[2]
    stem = name.rpartition(".")[0] if name.lower().endswith(MASK_SUFFIXES) else name
    stems = [stem.casefold()]
    while (shorter := _LAST_MASK_WORD.sub("", stems[-1])) != stems[-1]:
        stems.append(shorter)
    stems.append(_MASK_AFFIX.sub("", stems[0], count=1))
    whole = [_EXACT + name, _ANY_CASE + name.casefold()] if is_photo else []
    return [*whole, _EXACT + stem, *(_ANY_CASE + each for each in stems), _BARE + stems[-1]]


def _folders(path: str) -> tuple[str, ...]:
    """Those that tell files apart, which ``images`` and ``masks`` do not."""
    folders = _comparable(path).casefold().split("/")[:-1]
    return tuple(
        split[1] if (split := _SPLIT_FOLDER.fullmatch(folder)) else folder
        for folder in folders
        if not _ROLE_FOLDER.fullmatch(folder)
    )


def _comparable(path: str) -> str:
    """Spreadsheets swap one space for another."""
    return " ".join(composed(path).split())


def _some(names: Collection[str]) -> str:
    return ", ".join(nsmallest(3, names)) + " and more" * (len(names) > 3)
