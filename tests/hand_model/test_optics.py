import numpy as np

from napari_handshadow.hand_model import Camera, Light
from napari_handshadow.hand_model.field import part

CAMERA = Camera((120, 160), pixel=0.1)
X, Y = np.meshgrid(CAMERA.xs, CAMERA.ys)


def test_a_ball_is_seen_with_its_true_outline_height_and_normals():
    centre = np.array([1.0, -2.0, 5.0])
    coverage, heights, normals = CAMERA.look(np.array([part(centre, centre, 3, 3, 0.1)]))
    reach = np.hypot(X - 1, Y + 2)
    assert (coverage[reach < 2.95] == 1).all()
    assert (coverage[reach > 3.1] == 0).all()
    outwards = (np.dstack([X, Y, heights]) - centre)[reach < 2.8] / 3
    np.testing.assert_allclose(np.linalg.norm(outwards, axis=1), 1, atol=0.01)
    np.testing.assert_allclose(normals[reach < 2.8], outwards, atol=0.02)


def test_a_soft_shadow_matches_rays_cast_at_random():
    light, centre = Light(azimuth=30, elevation=55, radius=5), np.array([5.0, 3.0, 9.0])
    blocked = light.blocked(np.array([part(centre, centre, 2, 2, 0.1)]), CAMERA)

    rays = light.direction + np.random.default_rng(0).uniform(-0.1, 0.1, (3000, 3))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    rays = rays[rays @ light.direction > np.cos(np.radians(light.radius))]
    to_centre = (centre - np.dstack([X, Y, 0 * X]))[::4, ::4]
    misses_by = (to_centre**2).sum(axis=2, keepdims=True) - (to_centre @ rays.T) ** 2
    expected = (misses_by < 2**2).mean(axis=2)

    assert expected.max() == 1
    np.testing.assert_allclose(blocked[::4, ::4], expected, atol=0.08)
