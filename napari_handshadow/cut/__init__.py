"""Energy minimisation on any graph."""

from napari_handshadow.cut.problem import energy
from napari_handshadow.cut.solver import Method, minimize

__all__ = ["Method", "energy", "minimize"]
