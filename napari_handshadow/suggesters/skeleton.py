"""A grey hand without its shadow, by the hand's skeleton and the dark line along its contour.

After "Shadow Removal and Image Segmentation for Grayscale Hand Gesture Images". Our copy lacks
sections 3.1, 3.3, 3.4 and 3.6, so those steps are reconstructed from its summary and conclusion.
"""

import cv2
import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import label as connected_pieces
from skimage.morphology import skeletonize

from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW
from napari_handshadow.regions.photo import resized, resized_labels, scaled_shape
from napari_handshadow.suggesters.otsu import frame_of
from napari_handshadow.suggesters.scores import Scene

#: The paper's pictures are 200 × 200, and its settings are for that much detail.
_PIXELS = 200 * 200
_LEVELS = 1024
#: How far inside the contour a brightness minimum is sought, as a share of the picture's side.
_RIM = 0.04


def light_gradient(grey: np.ndarray) -> np.ndarray:
    """The plane that best fits the frame, whose slope points to the light. The arm is an outlier."""
    terms = [np.ones(grey.shape), *(np.indices(grey.shape) / max(grey.shape))]
    design, seen = np.stack([frame_of(term) for term in terms], axis=1), frame_of(grey)
    fit = np.array([np.median(seen), 0, 0])
    for _ in range(8):
        trust = 1 / np.sqrt(np.abs(seen - design @ fit) + 0.005)
        fit = np.linalg.lstsq(design * trust[:, None], seen * trust)[0]
    return np.tensordot(fit, terms, 1)


def brightness_modes(grey: np.ndarray, bandwidth: float) -> np.ndarray:
    """Mean shift on brightness with a Gaussian kernel: the mean of each pixel's cluster.

    In one dimension every value climbs to the peak between the two valleys around it.
    """
    levels = np.rint(grey.clip(0, 1) * (_LEVELS - 1)).astype(np.intp)
    counts = np.bincount(levels.ravel(), minlength=_LEVELS).astype(float)
    slope = np.diff(ndimage.gaussian_filter1d(counts, bandwidth * (_LEVELS - 1), mode="constant"))
    clusters = np.r_[0, 0, np.cumsum((slope[:-1] <= 0) & (slope[1:] > 0))][levels]
    sizes = np.maximum(np.bincount(clusters.ravel()), 1)
    return (np.bincount(clusters.ravel(), grey.ravel()) / sizes)[clusters]


def _largest(mask: np.ndarray) -> np.ndarray:
    pieces = connected_pieces(mask)
    return mask & (pieces == np.bincount(pieces[mask], minlength=1).argmax())


def _silhouette(modes: np.ndarray) -> np.ndarray:
    """The hand together with its shadow: the largest area unlike the frame."""
    unlike = np.abs(modes - np.median(frame_of(modes)))
    return ndimage.binary_fill_holes(_largest(unlike > threshold_otsu(unlike)))


def _penumbra(
    modes: np.ndarray, clusters: np.ndarray, silhouette: np.ndarray, ratio: float
) -> np.ndarray:
    """Outer clusters that hold more than ``ratio`` of the contour: a penumbra runs along it."""
    contour = silhouette & ~ndimage.binary_erosion(silhouette, border_value=1)
    levels, counts = np.unique(modes[contour], return_counts=True)
    along = contour & np.isin(modes, levels[counts > ratio * contour.sum()])
    return silhouette & np.isin(clusters, clusters[along])


def _rim_minima(grey: np.ndarray, body: np.ndarray) -> np.ndarray:
    """Where brightness stops falling on the way in from the contour: the hand's own edge."""
    rim = body & (ndimage.distance_transform_edt(body) <= max(2, _RIM * grey.size**0.5))
    lowest = [grey <= ndimage.minimum_filter1d(grey, 3, axis) for axis in (0, 1)]
    return rim & (lowest[0] | lowest[1])


def skeleton(scene: Scene) -> np.ndarray:
    photo = scene.photo
    grey = resized(photo.grey, scaled_shape(photo.shape, min(photo.grey.size, _PIXELS)))
    gradient = light_gradient(grey)
    grey = cv2.GaussianBlur(grey - gradient + gradient.mean(), (0, 0), grey.size**0.5 / 200)
    modes = brightness_modes(grey, scene.brightness_bandwidth)
    clusters = connected_pieces(np.unique(modes, return_inverse=True)[1], -1, connectivity=2)
    silhouette = _silhouette(modes)
    bones = skeletonize(silhouette, method="lee")
    penumbra = _penumbra(modes, clusters, silhouette, scene.contour_ratio)
    # Keep a cluster that is mostly skeleton: it is a thin finger, not a fringe.
    penumbra &= ~ndimage.binary_dilation(bones)
    body = silhouette & ~penumbra
    chosen = body & np.isin(clusters, clusters[(bones & body) | _rim_minima(grey, body)])
    hand = _largest(
        ndimage.binary_fill_holes(
            ndimage.binary_closing(np.pad(chosen, 4, "edge"), iterations=3)[4:-4, 4:-4] & body
        )
    )
    is_darker = silhouette & (modes < np.median(frame_of(modes)))
    labels = np.select([hand, is_darker & penumbra, is_darker], [HAND, PENUMBRA, SHADOW], LIT)
    return resized_labels(labels.astype(np.uint8), photo.shape)
