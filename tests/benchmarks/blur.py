"""Whether the gesture tracker's prediction would improve a clip's hand masks on blurred frames."""

import argparse
from collections import defaultdict

import numpy as np
from gesture_clips import MOVES, take
from robot import overlap

from napari_handshadow.gesture import observe, predict
from napari_handshadow.labels import HAND
from napari_handshadow.video.evidence import KNOWN, Observer
from napari_handshadow.video.outline import cut_frame
from napari_handshadow.video.reel import Reel

#: The log-odds for a hand that the prediction adds inside its contour, and takes away outside.
SAYS = {"clip alone": (0, 0), "adding": (4, 0), "adding more": (8, 0), "both ways": (3, 3)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(500, 504), metavar=("FIRST", "STOP"))
    scores = defaultdict(list)
    for clip in (take(name, seed) for seed in range(*parser.parse_args().seeds) for name in MOVES):
        seen, reel = observe(clip.frames), Reel(clip.frames, lambda: None)
        track, observer = predict(seen), Observer(reel, range(len(reel)))
        for index in np.flatnonzero(seen.blurred):
            frame, truth = reel[index], clip.masks[index]
            predicted, evidence = track.mask(index, frame.shape), observer(frame)
            scores["tracker alone"].append(overlap(predicted, truth))
            for name, (inside, outside) in SAYS.items():
                logits = evidence.logits.copy()
                logits[KNOWN.index(HAND)] += np.where(predicted, inside, -outside)
                scores[name].append(overlap(cut_frame(frame, logits, KNOWN).labels == HAND, truth))
    for name, overlaps in scores.items():
        print(f"{name:14} IoU {np.mean(overlaps):.3f} on {len(overlaps)} blurred frames")


if __name__ == "__main__":
    main()
