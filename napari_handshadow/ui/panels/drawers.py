"""A row of buttons that each open one panel, for what the main loop does not need."""

from collections.abc import Mapping
from functools import partial

from ...workflow.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button


class Drawers(Panel):
    def __init__(self, editor: Editor, keys: Keys, panels: Mapping[str, Panel]) -> None:
        super().__init__(editor, keys)
        self.panels = panels
        self._buttons = {title: button(title, partial(self.toggle, title)) for title in panels}
        self._open: str | None = None
        self.add_row(*self._buttons.values())
        for title, panel in panels.items():
            self._buttons[title].setCheckable(True)
            self.column.addWidget(panel)
        self.toggle(None)

    def toggle(self, title: str | None) -> None:
        self._open = None if title == self._open else title
        for name, panel in self.panels.items():
            panel.setVisible(name == self._open)
            self._buttons[name].setChecked(name == self._open)
            self._buttons[name].setText(f"{name} {'▾' if name == self._open else '▸'}")
        self.editor.changed.emit()

    def show_session(self, session: Session) -> None:
        if self._open:
            self.panels[self._open].show_session(session)
