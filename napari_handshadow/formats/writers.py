"""The formats that can be exported, by name."""

from .layouts.cdnet import Cdnet
from .layouts.coco import Coco
from .layouts.cvat import Cvat
from .layouts.imagefolder import ImageFolder
from .layouts.keypoints import CocoKeypoints, YoloPose
from .layouts.labelme import Labelme
from .layouts.masks import Png, Tiff
from .layouts.shadow_sets import Istd, Sbu
from .layouts.voc import Voc
from .layouts.yolo import Yolo, YoloSemantic
from .writing.writer import Writer

WRITERS: dict[str, type[Writer]] = {
    "png": Png,
    "tiff": Tiff,
    "coco": Coco,
    "yolo": Yolo,
    "yolo-semantic": YoloSemantic,
    "voc": Voc,
    "cvat": Cvat,
    "labelme": Labelme,
    "imagefolder": ImageFolder,
    "sbu": Sbu,
    "istd": Istd,
    "cdnet": Cdnet,
}
#: They hold no masks, so they cannot be imported again.
KEYPOINT_WRITERS: dict[str, type[Writer]] = {"coco-keypoints": CocoKeypoints, "yolo-pose": YoloPose}
