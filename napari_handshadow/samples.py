"""Where the sample scenes are."""

from pathlib import Path


def samples_folder() -> Path:
    """The folder with ``images/``, ``truth/`` and ``strokes/``. Copy it before writing there."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "sample_data"
    return in_wheel if in_wheel.is_dir() else package.parent / "sample_data"
