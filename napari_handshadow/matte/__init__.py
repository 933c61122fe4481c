"""Shadow mattes, and photos without their shadows."""

from napari_handshadow.matte.energy import Weights
from napari_handshadow.matte.penumbra import labels_from_matte
from napari_handshadow.matte.remover import Removal, ShadowRemover, remove_shadow

__all__ = ["Removal", "ShadowRemover", "Weights", "labels_from_matte", "remove_shadow"]
