"""An episode's signals thinned for a plot, and its cameras as video that browsers play."""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from inspection.episodes import Array, Episode, Json
from inspection.errors import InspectionError
from inspection.heartbeat import beat
from inspection.signals.channels import Layout

if TYPE_CHECKING:
    import av

PREVIEW_WIDTH = 640


def signals(episode: Episode, layout: Layout, points: int) -> Json:
    frames = np.unique(np.linspace(0, episode.frames - 1, min(points, episode.frames)).round())
    frames = frames.astype(int)
    times = episode.row_times[frames]

    def column(kind: str, at: int) -> list[float | None]:
        stream = getattr(episode, kind)
        rows = frames
        if stream.times is not None and stream is not (episode.state or episode.action):
            rows = np.searchsorted(np.maximum.accumulate(stream.times), times, "right") - 1
        values = stream.values[np.clip(rows, 0, len(stream.values) - 1), at]
        return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values]

    commands = layout.commands
    channels = [
        {
            "name": name,
            "state": column("state", i),
            "action": column("action", commands[i]) if i in commands else None,
        }
        for i, name in enumerate(episode.state.names if episode.state else [])
    ]
    channels += [
        {"name": name, "state": None, "action": column("action", j)}
        for j, name in enumerate(episode.action.names if episode.action else [])
        if j not in commands.values()
    ]
    return {"frames": frames.tolist(), "seconds": times.round(4).tolist(), "channels": channels}


def preview(episode: Episode, name: str, target: str) -> None:
    import av
    from av.video.reformatter import VideoReformatter

    camera = next((camera for camera in episode.cameras if camera.name == name), None)
    if camera is None or camera.absent:
        raise InspectionError(camera.absent if camera else f"it has no camera {name}")
    times = episode.row_times if camera.times is None else camera.times
    tick, scaler, stamp = Fraction(1, 1000), VideoReformatter(), -1
    with av.open(target, "w", "mp4", container_options={"movflags": "faststart"}) as container:
        rate = Fraction(max(round(episode.rate_of(camera)), 1))
        stream = container.add_stream(
            "libx264", rate, {"preset": "veryfast", "crf": "26", "g": "15"}
        )
        stream.time_base = stream.codec_context.time_base = tick
        for time, picture in zip(times.tolist(), camera.pictures(), strict=False):
            beat()
            if picture is None:
                continue
            frame = as_frame(picture) if isinstance(picture, np.ndarray) else picture
            if stamp < 0:
                scale = min(PREVIEW_WIDTH / frame.width, 1)
                sides = (frame.width, frame.height)
                stream.width, stream.height = (max(int(side * scale) // 2 * 2, 2) for side in sides)
            frame = scaler.reformat(frame, stream.width, stream.height, "yuv420p")
            stamp = max(round(1000 * time), stamp + 1)
            frame.pts, frame.time_base = stamp, tick
            frame.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(frame))
        if stamp < 0:
            raise InspectionError(f"camera {name} has no picture that can be decoded")
        container.mux(stream.encode(None))


def as_frame(pixels: Array) -> "av.VideoFrame":
    import av

    colour = pixels.ndim == 3 and pixels.shape[2] >= 3
    plain = pixels[:, :, :3] if colour else pixels.reshape(*pixels.shape[:2], -1)[:, :, 0]
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(plain), "rgb24" if colour else "gray")
