"""Choosing what to open, and the question that a first open asks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QMenu, QPushButton

from ...media import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from ...project import PRESETS, PROJECT_SUFFIX
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button, paragraph


class Welcome(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.add_row(paragraph("Label shadows and hands with a few strokes."))
        for title, action in _ways_to_open(self).items():
            self.add_row(button(title, action))
        self.add_row(paragraph("Or drop a folder, an image, a video or a project on this window."))
        self.column.addStretch()


class Question(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self._title = paragraph()
        self.add_row(self._title)
        for preset in PRESETS:
            title = f"{preset.title}\n{preset.detail}"
            self.add_row(button(title, partial(editor.answer, preset.classes)))
        self.add_row(paragraph("You can add classes, or change these, at any time."))
        self.add_row(button("Cancel", partial(editor.answer, None)))
        self.column.addStretch()

    def ask_about(self, source: Path) -> None:
        self._title.setText(f"What are you labelling in {source.name}?")


def open_button(panel: Panel) -> QPushButton:
    made = button("Open", lambda: None)
    menu = QMenu(made)
    for title, action in _ways_to_open(panel).items():
        menu.addAction(title, action)
    made.setMenu(menu)
    return made


def _ways_to_open(panel: Panel) -> dict[str, Callable[[], None]]:
    editor = panel.editor

    def open_folder(title: str, clip: bool | None = None) -> None:
        if chosen := QFileDialog.getExistingDirectory(panel, title, editor.nearby_folder):
            editor.open(Path(chosen), clip=clip)

    def open_file() -> None:
        kinds = " ".join(
            f"*{suffix}" for suffix in (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, PROJECT_SUFFIX)
        )
        filter = f"Images, videos and projects ({kinds} {kinds.upper()})"
        if chosen := QFileDialog.getOpenFileName(panel, "Open", editor.nearby_folder, filter)[0]:
            editor.open(Path(chosen))

    return {
        "Open a folder…": lambda: open_folder("Folder of photos or videos"),
        "Open a folder of frames as a clip…": lambda: open_folder("Folder of frames", clip=True),
        "Open an image, video or project…": open_file,
        "Try the samples": lambda: editor.open_samples(),
    }
