"""Puts footage of any time into a data folder, in the format of docs/recording.md, without waiting for a camera."""

import struct
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

# FFmpeg's options for an MP4 that `Take` can read.
FRAGMENTED = ["-an", "-movflags", "empty_moov+default_base_moof+skip_trailer", "-frag_duration", "2000000"]


def boxes_in(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        size = int.from_bytes(data[at : at + 4])
        yield data[at : at + size]
        at += size


def free_box(body: bytes) -> bytes:
    return struct.pack(">I4s", 8 + len(body), b"free") + body


def checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


class Take:
    """One encoded file, which can be planted at many times."""

    def __init__(self, file: Path):
        ftyp, moov, *rest = boxes_in(file.read_bytes())
        fragments = [moof + mdat for moof, mdat in zip(rest[::2], rest[1::2], strict=True)]
        moofs = b"".join(rest[::2])
        self.head = ftyp + moov
        self.body = b"".join(each + free_box(checksum(each)) for each in fragments)
        self.body += free_box(moofs + checksum(moofs) + len(moofs).to_bytes(4) + b"WWIX")

    def plant(self, data: Path, camera: str, start: int) -> Path:
        """`start` is in seconds since 1970. `watchword check --repair` then lists the file."""
        time = datetime.fromtimestamp(start, UTC)
        file = data / "recordings" / camera / f"{time:%Y-%m-%d}" / f"{time:%Y-%m-%dT%H-%M-%S}.000Z.mp4"
        file.parent.mkdir(parents=True, exist_ok=True)
        label = b"Watchword" + struct.pack(">BQQ", 1, 1000 * start, 1000 * start) + camera.encode()
        file.write_bytes(self.head + free_box(label) + self.body)
        return file
