"""Energy minimisation on any graph."""

from napari_handshadow.cut.solver import minimize

__all__ = ["minimize"]
