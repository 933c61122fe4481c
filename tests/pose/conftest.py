import pytest
from posed_hands import posed_hand

from napari_handshadow.pose import load_prototypes


@pytest.fixture(scope="session", autouse=True)
def prototypes():
    return load_prototypes()


@pytest.fixture(scope="session")
def three():
    """A scene of a hand with its thumb and two fingers out, and its true pose."""
    return posed_hand(1, "three", "paper", sleeve=False)
