"""Rows of buttons that each open one panel, for what the main loop does not need."""

from collections.abc import Mapping
from functools import partial

from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button

_PER_ROW = 4
#: This drawer is open exactly while the photo is shown without its shadow.
REMOVAL = "Remove"


class Drawers(Panel):
    def __init__(self, editor: Editor, keys: Keys, panels: Mapping[str, Panel]) -> None:
        super().__init__(editor, keys)
        self.panels = panels
        self._buttons = {title: button(title, partial(self.toggle, title)) for title in panels}
        self._open: str | None = None
        for title, panel in panels.items():
            self._buttons[title].setCheckable(True)
            self.column.addWidget(panel)
        # Last, so that a button stays under the mouse when its drawer opens.
        buttons = list(self._buttons.values())
        for first in range(0, len(buttons), _PER_ROW):
            self.add_row(*buttons[first : first + _PER_ROW])
        self._show_only(None)

    def toggle(self, title: str | None) -> None:
        self._show_only(None if title == self._open else title)
        self.editor.set_view(removal=self._open == REMOVAL)

    def show_session(self, session: Session) -> None:
        if session.view.removal != (self._open == REMOVAL):
            self._show_only(REMOVAL if session.view.removal else None)
        if self._open:
            self.panels[self._open].show_session(session)

    def _show_only(self, title: str | None) -> None:
        self._open = title
        for name, panel in self.panels.items():
            panel.setVisible(name == self._open)
            self._buttons[name].setChecked(name == self._open)
            self._buttons[name].setText(f"{name} {'▴' if name == self._open else '▸'}")
