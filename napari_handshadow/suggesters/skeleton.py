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

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.photo import resized, resized_labels, scaled_shape
from napari_handshadow.suggesters.otsu import frame_of
from napari_handshadow.suggesters.penumbra import split_penumbra
from napari_handshadow.suggesters.scores import Scene

#: The paper's pictures are 200 × 200, and its settings are for that much detail.
_PIXELS = 200 * 200
_LEVELS = 1024
#: How far inside the contour a brightness minimum is sought, as a share of the picture's side.
_RIM = 0.04
_FAINTEST = 1 / 255
_MOST_SHADE = 0.55


def light_gradient(grey: np.ndarray) -> np.ndarray:
    """The plane that best fits the frame, the arm aside. Its slope points to the light."""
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


def _closed(mask: np.ndarray, radius: int) -> np.ndarray:
    """Without narrow gaps or holes."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    gaps = connected_pieces(
        1 - cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc), connectivity=1
    )
    # A hole in the arm may be open to the frame, but only the background runs far along it.
    frame = frame_of(gaps)
    is_background = np.bincount(frame, minlength=gaps.max() + 1) > len(frame) / 16
    return (gaps == 0) | ~is_background[gaps]


def _silhouette(grey: np.ndarray, background: float, radius: int) -> np.ndarray:
    """The hand together with its shadow: the largest area unlike the background."""
    # Edges outline a hand as bright as the wall. The root keeps a deep shadow from pulling
    # the threshold past a faint hand.
    unlike = np.sqrt(
        np.abs(grey - background)
        + 2 * radius * np.hypot(*(cv2.Sobel(grey, -1, *axis) / 8 for axis in ((0, 1), (1, 0))))
    )
    return _largest(_closed(unlike > max(threshold_otsu(unlike), _FAINTEST**0.5), radius))


def _outer_shade(
    clusters: np.ndarray, dark: np.ndarray, body: np.ndarray, ratio: float
) -> np.ndarray:
    """Dark clusters that hold more than ``ratio`` of the contour, as a shadow's even tone does."""
    contour = body & ~ndimage.binary_erosion(body, iterations=3, border_value=1)
    shares = np.bincount(clusters[contour & dark], minlength=clusters.max() + 1)
    shade = body & (shares > ratio * contour.sum())[clusters]
    # A dark hand can be of one tone too, but then little else is left.
    return shade & (shade.sum() < _MOST_SHADE * body.sum())


def _rim_minima(grey: np.ndarray, body: np.ndarray) -> np.ndarray:
    """Where brightness stops falling on the way in from the contour: the hand's own edge."""
    rim = body & (ndimage.distance_transform_edt(body) <= max(2, _RIM * grey.size**0.5))
    lowest = [grey <= ndimage.minimum_filter1d(grey, 3, axis) for axis in (0, 1)]
    return rim & (lowest[0] | lowest[1])


def skeleton(scene: Scene) -> np.ndarray:
    photo = scene.photo
    grey = resized(photo.grey, scaled_shape(photo.shape, min(photo.grey.size, _PIXELS)))
    gradient, unit = light_gradient(grey), grey.size**0.5 / 200
    grey = cv2.GaussianBlur(grey - gradient + gradient.mean(), (0, 0), unit)
    modes = brightness_modes(grey, scene.brightness_bandwidth)
    clusters = connected_pieces(np.unique(modes, return_inverse=True)[1], -1, connectivity=2)
    background, radius = float(np.median(frame_of(grey))), max(1, round(2 * unit))
    silhouette, dark = _silhouette(grey, background, radius), modes < background
    body = silhouette & ~_outer_shade(clusters, dark, silhouette, scene.contour_ratio)
    body = ndimage.binary_opening(body, iterations=radius)
    marked = skeletonize(body, method="lee") | _rim_minima(grey, body)
    hand = _largest(_closed(body & np.isin(clusters, clusters[marked]), 2 * radius) & silhouette)
    labels = np.select([hand, silhouette & dark], [HAND, SHADOW], LIT).astype(np.uint8)
    return split_penumbra(photo.grey, resized_labels(labels, photo.shape))
