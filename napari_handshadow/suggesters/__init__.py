"""Automatic suggestions: one method per file, from a ``Scene`` to ``Scores`` or to labels."""

from collections.abc import Callable

import numpy as np

from napari_handshadow.suggesters.network import network
from napari_handshadow.suggesters.scores import Scene, Scores

#: Scores still go through the graph cut. Labels, at working size, are taken as they are.
METHODS: dict[str, Callable[[Scene], Scores | np.ndarray]] = {"auto": network}
