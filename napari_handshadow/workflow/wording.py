"""The phrases that summaries and refusals share."""

from collections.abc import Mapping
from itertools import islice

_REASONS_GIVEN = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def with_counts(sentence: str, counts: Mapping[str, int]) -> str:
    """Followed by a remark such as "3 failed." for each count that is not 0."""
    return " ".join([sentence, *(f"{count:,} {what}." for what, count in counts.items() if count)])


def with_reasons(sentence: str, reasons: Mapping[str, str]) -> str:
    """Followed by the first few reasons, each after the name of its file."""
    first = islice(reasons.items(), _REASONS_GIVEN)
    return " ".join([sentence, *(f"{name}: {why}" for name, why in first)])
