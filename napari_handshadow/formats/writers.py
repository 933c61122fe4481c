"""The formats that can be exported, by name."""

from .cdnet import Cdnet
from .coco import Coco
from .cvat import Cvat
from .imagefolder import ImageFolder
from .keypoints import CocoKeypoints, YoloPose
from .labelme import Labelme
from .masks import Png, Tiff
from .shadow_sets import Istd, Sbu
from .voc import Voc
from .writing import Writer
from .yolo import Yolo, YoloSemantic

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
