"""Which of the project's classes each value or name in imported labels stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...formats import LabelsError, Legend, unique_names
from ...formats.masks.levels import BACKGROUND, NOISE, VOID, Value, distance, is_name, value_of
from ...formats.masks.survey import Survey
from ...labels import FIRST_OWN_CLASS, HAND, IGNORE, LIT, PENUMBRA, SHADOW
from ...project import LabelClass, Project, ProjectError, matching_ids, new_class

_USUAL_NAMES = {
    IGNORE: (VOID, "ignored", "void", "unlabeled", "unlabelled"),
    LIT: (BACKGROUND, "lit", "bg", "non shadow", "nonshadow"),
    SHADOW: ("shadow", "shadows", "umbra"),
    PENUMBRA: ("penumbra",),
    HAND: ("hand", "hands", "moving"),
}
_MOST_VALUES = 256


class UnknownValues(LabelsError):
    """Ask what each of ``values`` is, and import again with the answers as ``mapping``."""

    def __init__(self, values: Mapping[Value, str]) -> None:
        #: Each with a file that has it.
        self.values = {str(value): file for value, file in values.items()}
        listed = [f"{value} (in {file})" for value, file in self.values.items()]
        more = f" and {len(listed) - 12} more" * (len(listed) > 12)
        super().__init__(f"No class is known for {', '.join(listed[:12])}{more}.")


@dataclass
class ClassBook:
    """The project's classes, and those that an import would add. Only `save` changes the file."""

    classes: list[LabelClass]
    may_add: bool = False
    #: The classes that a dataset's names or the user's answers have led to.
    named: set[int] = field(default_factory=set)

    def ids(self) -> dict[str, int]:
        """By name in lower case, also as our exports spell it."""
        ids = {name: id for id, names in _USUAL_NAMES.items() for name in names}
        spelled = unique_names([known.name for known in self.classes])
        ids |= {name.casefold(): c.id for name, c in zip(spelled, self.classes, strict=True)}
        return ids | {known.name.casefold(): known.id for known in self.classes}

    def find(self, name: str) -> int | None:
        ids, name = self.ids(), name.strip().casefold()
        return ids.get(name, ids.get(name.replace("_", " ").replace("-", " ").strip()))

    def get(self, name: str) -> int:
        """The class that the user names, or numbers."""
        id = self.find(name)
        if id is None and name.strip() in {"0", *(str(known.id) for known in self.classes)}:
            id = int(name)
        if id is None and not (self.may_add and name.strip()):
            offered = ", ".join(known.name for known in self.classes)
            raise LabelsError(f"There is no class {name}. The classes are {offered} and ignore.")
        return self.add(name) if id is None else id

    def add(self, name: str) -> int:
        self.classes.append(self._new(name.strip()))
        return self.classes[-1].id

    def _new(self, name: str) -> LabelClass:
        try:
            return new_class(self.classes, name)
        except ProjectError as error:
            raise LabelsError(str(error)) from error

    def declare(self, names: Iterable[str], mapping: Mapping[str, str]) -> None:
        """A class that a dataset declares and never uses was still looked for."""
        remapped = {name.casefold() for name in mapping}
        found = (self.find(name) for name in names if name.casefold() not in remapped)
        self.named |= {id for id in found if id}

    def take_over(self, theirs: Sequence[LabelClass], with_looks: bool) -> dict[int, int]:
        """Our id for each class of an export. Those that we lack are added."""
        ids = matching_ids(theirs, self.classes)
        for known in theirs:
            if known.id not in ids:
                is_free = all(known.id != ours.id for ours in self.classes)
                ids[known.id] = known.id if is_free else self._new("").id
                self.classes.append(replace(known, id=ids[known.id]))
            elif with_looks and known.id < FIRST_OWN_CLASS:
                self.classes[known.id - 1] = replace(
                    known, labelled=self.classes[known.id - 1].labelled
                )
        self.named |= set(ids.values())
        return {IGNORE: IGNORE} | ids

    def save(self, project: Project, on: set[int], off: set[int]) -> None:
        """All of them or none."""
        try:
            with project.transaction():
                self._save(project, on | {SHADOW} if PENUMBRA in on else on, off)
        except ProjectError as error:
            project.read_classes()
            raise LabelsError(f"The labels' classes cannot be added. {error}") from error

    def _save(self, project: Project, on: set[int], off: set[int]) -> None:
        """In an order that never leaves the project without a class or a penumbra alone."""
        for known in [c for c in self.classes if c.id not in off - on]:
            if (
                wanted := replace(known, labelled=known.labelled or known.id in on)
            ) not in project.classes:
                project.save_class(wanted)
        for known in [c for c in reversed(self.classes) if c.id in off - on and c.labelled]:
            project.save_class(replace(known, labelled=False))


def legend_for(
    survey: Survey, book: ClassBook, plain: Legend, mapping: Mapping[str, str], are_ids: bool
) -> Legend:
    """``plain`` is how two-valued masks are read. Raises `UnknownValues` rather than guess."""
    if plain.threshold is None and 0 < (survey.peak or 0) < 0.5 and 255 not in survey.values:
        raise LabelsError(
            "The masks are dark and blurred, and would all be empty. If they are probabilities, "
            "give a threshold. Class numbers do not survive JPEG or smooth resizing."
        )
    if plain.threshold is None and survey.holds_probabilities and not (mapping or are_ids):
        plain = replace(plain, threshold=0.5)
    values = survey.values
    if survey.is_zero_or_one:
        plain = replace(plain, threshold=None)
    if plain.threshold is not None:
        values = {value: file for value, file in values.items() if isinstance(value, str)}
        values = values and {0: ""} | values
    if len(values) > _MOST_VALUES:
        raise LabelsError(f"The masks have {len(values)} different values. Are they photos?")
    if are_ids:
        book.named |= {known.id for known in book.classes if known.id in values}
        return replace(plain, classes={id: id for id in (IGNORE, *(c.id for c in book.classes))})
    answers = _answers(values, survey, book, mapping)
    if not answers and not (values and survey.many_valued):
        return plain
    classes = _evident(values, book) | answers
    if (only := survey.only_object) is not None and only not in classes and not is_name(only):
        classes[only] = LIT if plain.invert else plain.foreground
        classes |= {
            v: plain.foreground for v in (0, BACKGROUND) if plain.invert and v not in answers
        }
    if LIT not in classes.values() or 1 not in values:
        classes.setdefault(0, LIT)
    if book.may_add:
        classes |= {v: book.get(str(v)) for v in values if v not in classes and is_name(v)}
    if unknown := [value for value in values if value not in classes]:
        # In our own labels 0 is ignore, so where there are other numbers it is asked about too.
        unknown += [0] * (0 in values and 1 in unknown and 0 not in (*unknown, *answers))
        raise UnknownValues({value: values[value] for value in sorted(unknown, key=_in_order)})
    book.named |= {id for value, id in classes.items() if value in values or value in answers}
    return replace(plain, classes=classes)


def _evident(values: Iterable[Value], book: ClassBook) -> dict[Value, int]:
    """By a class's name, or by its very colour."""
    colours = {known.colour.lower(): known.id for known in book.classes}
    found = {v: book.find(str(v)) if is_name(v) else colours.get(str(v)) for v in values}
    return {value: id for value, id in found.items() if id is not None}


def _answers(
    values: Iterable[Value], survey: Survey, book: ClassBook, mapping: Mapping[str, str]
) -> dict[Value, int]:
    answers: dict[Value, int] = {}
    for key, name in mapping.items():
        id, given = book.get(name), _value(key)
        meant = [
            value
            for value in values
            if str(value).casefold() in (str(given).casefold(), f"class {given}")
            or (value in survey.approximate and distance(value, given) <= NOISE)
        ]
        meant = meant or [value for value in values if survey.indices.get(value) == given]
        answers |= dict.fromkeys(meant or [given], id)
    return answers


def _value(text: str) -> Value:
    text = text.strip()
    if text.isdecimal():
        return int(text)
    if is_name(text.lower()):
        return text
    return value_of(list(bytes.fromhex(text[1:])))


def _in_order(value: Value) -> tuple[int, str]:
    return (value, "") if isinstance(value, int) else (1 << 32, value)
