"""The timeline's rows. Each draws something about every frame."""

from dataclasses import dataclass

import numpy as np
from qtpy.QtCore import QRectF
from qtpy.QtGui import QColor, QImage, QPainter

from ...project import Status
from ...workflow.editing.session import Session

#: Where frames share a pixel, the last of these that any of them has shows.
_STATUS_COLOURS = {
    Status.NEW: "#00000000",
    Status.SUGGESTED: "#6b7689",
    Status.SKIPPED: "#15171c",
    Status.APPROVED: "#2fbf71",
    Status.EDITED: "#ffd23f",
}
_RANKS = {status: rank for rank, status in enumerate(_STATUS_COLOURS)}
_UNSURE_COLOUR = "#e07bdc"
#: The tallest bar is at least this uncertain, so that a clip that is all sure looks it.
_LEAST_PEAK = 0.05


@dataclass(frozen=True)
class Scale:
    """Which frames are in view, on how many pixels."""

    frames: range
    width: int

    def x(self, number: float) -> float:
        """The frame's left edge."""
        return (number - self.frames.start) * self.width / len(self.frames)

    def number_at(self, x: float) -> int:
        place = int(x * len(self.frames) // self.width)
        return self.frames[min(max(place, 0), len(self.frames) - 1)]

    def span(self, numbers: range, height: float) -> QRectF:
        """At least two pixels wide."""
        left = self.x(numbers.start)
        return QRectF(left, 0, max(2, self.x(numbers.stop) - left), height)

    def by_column(self, values: np.ndarray) -> np.ndarray:
        """From a value for each of the clip's frames: the highest under each pixel."""
        firsts = np.arange(self.width) * len(self.frames) // self.width
        return np.fmax.reduceat(values[self.frames.start : self.frames.stop], firsts)


class Track:
    """Give one to `Timeline.add_track`. The open clip is ``session.clips.clip``."""

    title = ""
    height = 14

    def state(self, session: Session) -> object:
        """It is drawn again when this changes, and hidden while it is None. It must be quick."""
        return session.clips.changes

    def draw(self, painter: QPainter, scale: Scale, session: Session) -> None:
        """On a clear strip of ``scale.width`` by ``height``."""
        raise NotImplementedError

    def describe(self, session: Session, number: int) -> str:
        """For the tooltip over a frame."""
        return ""

    def click(self, session: Session, number: int) -> bool:
        """True if the track has dealt with it. Otherwise it goes to that frame."""
        return False


class StatusTrack(Track):
    title = "Status"

    def draw(self, painter: QPainter, scale: Scale, session: Session) -> None:
        assert session.clips.clip
        ranks = np.array([_RANKS[item.status] for item in session.clips.clip.items])
        colours = np.array([QColor(name).rgba() for name in _STATUS_COLOURS.values()], np.uint32)
        columns = scale.by_column(ranks)
        is_marked = columns >= _RANKS[Status.APPROVED]
        columns[1:][is_marked[:-1] & ~is_marked[1:]] = columns[:-1][is_marked[:-1] & ~is_marked[1:]]
        _draw_pixels(painter, np.tile(colours[columns], (self.height, 1)))

    def describe(self, session: Session, number: int) -> str:
        assert session.clips.clip
        return session.clips.clip.items[number].status


class UncertaintyTrack(Track):
    title = "Unsure"
    height = 30

    def state(self, session: Session) -> object:
        return session.clips.changes, session.clips.surveys

    def draw(self, painter: QPainter, scale: Scale, session: Session) -> None:
        values = np.nan_to_num(session.clips.uncertainties())
        # What every frame has is mostly left out, so that the peaks stand out.
        floor = 0.8 * values[values > 0].min() if values.any() else 0
        heights = (values - floor) / max(values.max() - floor, _LEAST_PEAK)
        draw_bars(painter, scale, heights, self.height, _UNSURE_COLOUR)

    def describe(self, session: Session, number: int) -> str:
        value = session.clips.uncertainties()[number]
        return f"uncertainty {value:.2f}" if value > 0 else ""


def draw_bars(
    painter: QPainter, scale: Scale, values: np.ndarray, height: int, colour: str
) -> None:
    """``values`` has one from 0 to 1 for each of the clip's frames."""
    is_inside = np.arange(height, 0, -1)[:, None] - 0.9 < scale.by_column(values) * height
    _draw_pixels(painter, is_inside * np.uint32(QColor(colour).rgba()))


def _draw_pixels(painter: QPainter, argb: np.ndarray) -> None:
    data, (height, width) = argb.tobytes(), argb.shape
    painter.drawImage(0, 0, QImage(data, width, height, QImage.Format.Format_ARGB32))
