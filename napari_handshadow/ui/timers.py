"""Timers that fire once each time they are started."""

from collections.abc import Callable

from qtpy.QtCore import QObject, QTimer

#: What has been on screen for less than this cannot have been seen, so it is not approved.
SEEN_AFTER_MS = 120


def countdown(owner: QObject, milliseconds: int, then: Callable[[], object]) -> QTimer:
    timer = QTimer(owner)
    timer.setSingleShot(True)
    timer.setInterval(milliseconds)
    timer.timeout.connect(then)
    return timer
