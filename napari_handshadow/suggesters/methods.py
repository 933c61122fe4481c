"""The methods that users choose between."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from napari_handshadow.labels import LIT
from napari_handshadow.suggesters.learned import Model
from napari_handshadow.suggesters.material import material
from napari_handshadow.suggesters.network import network
from napari_handshadow.suggesters.otsu import otsu, otsu_2d
from napari_handshadow.suggesters.scores import Scene, Scores
from napari_handshadow.suggesters.skeleton import skeleton


@dataclass(frozen=True)
class Method:
    """``run`` gives scores, which go through the graph cut, or final labels at working size."""

    run: Callable[[Scene], Scores | np.ndarray]
    summary: str
    tasks: tuple[str, ...] = ("shadow", "hand")


METHODS = {
    "auto": Method(network, "The built-in network, improved by what you have approved"),
    "network": Method(network, "The built-in network alone"),
    "material": Method(material, "The same material, darker across an edge", ("shadow",)),
    "skeleton": Method(skeleton, "A grey hand by its skeleton and contour", ("hand",)),
    "otsu": Method(otsu, "One brightness threshold"),
    "otsu-2d": Method(otsu_2d, "A threshold on brightness and its local mean"),
}


def methods_for(task: str) -> dict[str, Method]:
    return {name: method for name, method in METHODS.items() if task in method.tasks}


def check_choice(task: str, method: str, model: Model | None) -> None:
    if method not in (offered := methods_for(task)):
        raise ValueError(f"method for {task}s must be one of {', '.join(offered)}, not {method!r}")
    if model is not None and not isinstance(model, Model):
        raise ValueError(f"model must come from learn(), not be a {type(model).__name__}")
    if model is not None and model.task != task:
        raise ValueError(f"this model learned the task {model.task!r}, not {task!r}")


def run_method(scene: Scene, method: str, model: Model | None) -> Scores | np.ndarray:
    if np.ptp(scene.photo.grey) == 0:  # a network would still guess where a hand tends to be
        return np.full(scene.photo.shape, LIT, np.uint8)
    if method == "auto" and model is not None and model.is_useful:
        return model.scores(scene)
    return METHODS[method].run(scene)
