"""Reads a COCO keypoints export with other people's libraries, and saves what they saw.

`test_keypoint_formats.py` runs this in the readers' own environment.
"""

import json
import sys
from pathlib import Path

import datumaro
import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

root = Path(sys.argv[1])
coco = COCO(root / "coco/annotations/person_keypoints_train.json")
ids = {image["file_name"]: id for id, image in coco.imgs.items()}
truth = [
    {"image_id": ids[name], "category_id": 1, "score": 1, "keypoints": points}
    for name, points in json.loads((root / "truth.json").read_text())
]
scoring = COCOeval(coco, coco.loadRes(truth), "keypoints")
scoring.params.kpt_oks_sigmas = np.full(21, 0.05)
scoring.evaluate()
scoring.accumulate()
scoring.summarize()

dataset = datumaro.Dataset.import_from(str(root / "coco"), "coco_person_keypoints")
(category,) = dataset.categories()[datumaro.AnnotationType.points].items.values()
points = {
    item.id: [
        [list(map(float, found.points)), [flag.value for flag in found.visibility]]
        for found in item.annotations
        if found.type == datumaro.AnnotationType.points
    ]
    for item in dataset
}
seen = {"precision": scoring.stats[1], "points": points, "names": category.labels}
(root / "seen.json").write_text(json.dumps(seen | {"bones": sorted(category.joints)}))
