from functools import cache

import gesture_clips
import pytest

from napari_handshadow.gesture import learn_gestures, observe


@pytest.fixture(scope="session")
def take():
    return cache(gesture_clips.take)


@pytest.fixture(scope="session")
def seen(take):
    """A rendered take's observations, with the hand found automatically."""
    return cache(lambda *args, **kwargs: observe(take(*args, **kwargs).frames))


@pytest.fixture(scope="session")
def model(seen):
    return learn_gestures((seen(name, 1), name) for name in gesture_clips.MOVES)
