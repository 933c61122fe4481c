import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest
from footage import number_of, numbered, write_video

from napari_handshadow.media import (
    FrameFolder,
    UnreadableImage,
    Video,
    digest_of,
    read_photo,
    video_decoder,
    video_index,
)

COUNT = 70
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=16:scenecut=0"}
OPEN_GOP = {"x264-params": "bframes=3:b-adapt=0:keyint=15:scenecut=0:open-gop=1"}
HEVC = {"x265-params": "keyint=15:open-gop=1:bframes=3:b-adapt=0:log-level=none:pools=none"}
UNEVEN = np.cumsum([0, *np.random.default_rng(1).choice([15, 40, 200], COUNT - 1)]).tolist()


def clip(path, codec="libx264", **options):
    return write_video(path, map(numbered, range(COUNT)), codec, **options)


@pytest.fixture(autouse=True)
def small_cache(monkeypatch):
    """Or these small clips would fit in it whole, and nothing would seek."""
    monkeypatch.setattr(video_decoder, "_PIXELS_KEPT", 0)
    monkeypatch.setattr(video_decoder, "_PIXELS_KEPT_GOING_BACK", 0)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("b.mp4", "libx264", B_FRAMES),
        ("UPPER É.MOV", "libx264", OPEN_GOP),
        ("b.mkv", "libx264", OPEN_GOP),
        ("uneven.mp4", "libx264", B_FRAMES | {"milliseconds": UNEVEN}),
        ("uneven.mkv", "libx264", B_FRAMES | {"milliseconds": UNEVEN}),
        ("b.avi", "libx264", B_FRAMES),
        ("open.avi", "libx264", OPEN_GOP),
        ("xvid.avi", "mpeg4", {"bf": "2", "g": "12"}),
        ("plain.avi", "mjpeg", {}),
        ("hevc.mp4", "libx265", HEVC),
        ("camera.m2ts", "libx264", B_FRAMES),
    ],
)
def test_frame_n_is_the_same_picture_however_it_is_reached(tmp_path, name, codec, options):
    video = Video(clip(tmp_path / name, codec, **options))
    in_order = list(video)
    assert [number_of(frame) for frame in in_order] == list(range(COUNT))
    for index in [*np.random.default_rng(0).permutation(COUNT), *range(COUNT - 1, -1, -1)]:
        assert np.array_equal(video[index], in_order[index])
    expected = options.get("milliseconds") or range(0, 40 * COUNT, 40)
    assert np.allclose(video.times, np.array(expected) / 1000, atol=1e-3)
    assert not video.is_cut_short


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_phone_clip_is_upright(tmp_path, rotation):
    stored = (np.rot90(numbered(number), -rotation // 90) for number in range(5))
    video = Video(write_video(tmp_path / "phone.mov", stored, rotation=rotation))
    assert video.shape == (64, 96)
    assert [number_of(frame) for frame in video] == list(range(5))


@pytest.mark.parametrize("claimed", [0, 9, 500, 2**31 - 1])
def test_the_frame_count_in_the_header_is_not_believed(tmp_path, claimed):
    data = bytearray(clip(tmp_path / "a.avi", **B_FRAMES).read_bytes())
    for chunk, offset in ((b"avih", 24), (b"strh", 40)):
        struct.pack_into("<I", data, data.index(chunk) + offset, claimed)
    (tmp_path / "a.avi").write_bytes(data)
    assert [number_of(frame) for frame in Video(tmp_path / "a.avi")] == list(range(COUNT))


def test_a_clip_trimmed_without_encoding_starts_where_it_is_shown_from(tmp_path):
    whole, trimmed = clip(tmp_path / "a.mp4", **B_FRAMES), tmp_path / "b.mp4"
    with av.open(str(whole)) as source, av.open(str(trimmed), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                shift = 10 * packet.duration
                packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
                packet.stream = stream
                target.mux(packet)
    video = Video(trimmed)
    assert [number_of(video[index]) for index in (40, 0, -1)] == [50, 10, COUNT - 1]
    assert not video.is_cut_short


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_truncated_clip_opens_as_far_as_it_goes(tmp_path, suffix):
    muxing = {"movflags": "faststart"} if suffix == "mp4" else None
    path = clip(tmp_path / f"whole.{suffix}", muxing=muxing, qp="4", **B_FRAMES)
    with av.open(str(path)) as container:
        middles = [packet.pos + packet.size // 2 for packet in container.demux() if packet.size]
    for packet in range(40, 46):
        cut = tmp_path / f"{packet}.{suffix}"
        cut.write_bytes(path.read_bytes()[: middles[packet]])
        video = Video(cut)
        assert video.is_cut_short
        assert packet - 4 <= len(video) <= packet
        assert [number_of(frame) for frame in video] == list(range(len(video)))


def test_what_is_no_video_is_refused_with_the_reason(tmp_path):
    whole = clip(tmp_path / "whole.mp4").read_bytes()
    for data, reason in ((b"", "empty"), (b"text", "not an MP4"), (whole[:2000], "cut short")):
        (tmp_path / "bad.mp4").write_bytes(data)
        with pytest.raises(UnreadableImage, match=reason):
            Video(tmp_path / "bad.mp4")
    with pytest.raises(UnreadableImage, match="missing"):
        read_photo(tmp_path / "gone.mp4")


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_too_many_frames_are_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(video_index, "MAX_FRAMES", 20)
    with pytest.raises(UnreadableImage, match="Cut it into shorter"):
        Video(clip(tmp_path / f"long.{suffix}"))


def test_threads_do_not_disturb_each_other(tmp_path):
    video, order = Video(clip(tmp_path / "a.mp4", **B_FRAMES)), [*range(COUNT), *range(0, COUNT, 7)]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda index: number_of(video[index]), order)) == order


def test_digests_follow_the_content_and_the_frame(tmp_path):
    path, copy = clip(tmp_path / "a.mp4"), tmp_path / "copy.mp4"
    copy.write_bytes(path.read_bytes())
    assert read_photo(path, 3).digest == digest_of(copy, 3) != digest_of(copy, 4)
    write_video(copy, map(numbered, range(1, COUNT + 1)))
    assert digest_of(copy, 3) != digest_of(path, 3)
    assert number_of(read_photo(copy, 3).pixels) == 4


def test_frames_in_a_folder_have_one_size(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for number, path in enumerate(paths):
        PIL.Image.fromarray(numbered(number, (48 if number == 2 else 64, 96))).save(path)
    frames = FrameFolder(paths)
    assert number_of(frames[1]) == 1
    for read in (frames.check_sizes, lambda: frames[2]):
        with pytest.raises(UnreadableImage, match="96 × 48, but the clip's first is 96 × 64"):
            read()


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_damaged_file_gives_frames_or_a_reason(tmp_path, suffix):
    whole, random = (
        clip(tmp_path / f"a.{suffix}", **B_FRAMES).read_bytes(),
        np.random.default_rng(0),
    )
    read = 0
    for trial in range(12):
        data = np.frombuffer(whole, np.uint8).copy()
        data[random.integers(len(data), size=12)] = random.integers(256, size=12)
        (path := tmp_path / f"{trial}.{suffix}").write_bytes(data)
        for index in (60, 3, 30):
            try:
                read += read_photo(path, index).pixels.ndim == 3
            except UnreadableImage as error:
                assert str(error)
    assert read > 12


@pytest.mark.parametrize("suffix", ["mp4", "MKV", "avi", "mts"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.mts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nother.mts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_list_of_other_files_is_no_video(tmp_path, suffix, text):
    assert len(Video(clip(tmp_path / "other.mts"))) == COUNT
    (tmp_path / f"list.{suffix}").write_text(text)
    with pytest.raises(UnreadableImage, match="not an MP4"):
        Video(tmp_path / f"list.{suffix}")


def test_a_videos_name_is_no_pattern_or_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip(tmp_path / "a.mp4").rename(path := Path("concat 걷기 %03d #1.MP4"))
    assert number_of(read_photo(path, 5).pixels) == 5


@pytest.mark.parametrize(("limit", "is_cut"), [(399, False), (400, False), (399, True)])
def test_a_video_without_a_count_is_refused_by_its_pace(tmp_path, monkeypatch, limit, is_cut):
    path = write_video(tmp_path / "a.mkv", map(numbered, range(400)), **B_FRAMES)
    if is_cut:  # its header still promises all
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 5])
    monkeypatch.setattr(video_index, "MAX_FRAMES", limit)
    if limit == 400 or is_cut:
        assert 120 < len(Video(path)) <= limit
        return
    packets, keep = [], video_index._Packet
    monkeypatch.setattr(video_index, "_Packet", lambda *p: packets.append(p) or keep(*p))
    with pytest.raises(UnreadableImage, match="Cut it into shorter"):
        Video(path)
    assert len(packets) == 120
