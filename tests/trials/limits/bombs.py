"""Small files that describe far more than they hold."""

import bz2
import gzip
import io
import struct
import tarfile
import zipfile

import av
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

from sheets import Tab, write_xlsx

MB = 1_000_000
SHEET = "xl/worksheets/sheet1.xml"
ODS = "application/vnd.oasis.opendocument.spreadsheet"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """Each member is its content, or a list of blocks."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                for block in content if isinstance(content, list) else [content]:
                    member.write(block.encode() if isinstance(block, str) else block)
    return packed.getvalue()


def xlsx(rows, **parts):
    with zipfile.ZipFile(io.BytesIO(write_xlsx(Tab("Quotes", ["vendor"], [["A"]])))) as plain:
        members = {name: plain.read(name) for name in plain.namelist()}
    members[SHEET] = ["<worksheet><sheetData>", *rows, "</sheetData></worksheet>"]
    return zipped(members | {f"xl/{name}.xml": content for name, content in parts.items()})


def far_corner():
    return xlsx(["<row><c r='A1'><v>1</v></c><c r='XFD1048576'><v>1</v></c></row>"])


def padded():
    return xlsx([b" " * MB] * 501)


def one_text_many_times(cells):
    text = f"<sst><si><t>{'x' * 30_000}</t></si></sst>"
    return xlsx(['<row><c t="s"><v>0</v></c></row>' * cells], sharedStrings=text)


def repeated_ods(rows, columns):
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="Quotes"><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" '
        'office:value="1"/></table:table-row></table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    manifest = "<manifest:manifest></manifest:manifest>"
    return zipped({"mimetype": ODS, "META-INF/manifest.xml": manifest, "content.xml": content})


def overlapping_zip(entries, size):
    """An index that lists one member of `size` bytes many times."""
    whole = zipped({"a": [bytes(min(size, MB))] * max(size // MB, 1)})
    start, end = whole.rindex(b"PK\x01\x02"), whole.rindex(b"PK\x05\x06")
    index = whole[start:end] * entries
    closing = struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, len(index), start, 0)
    return whole[:start] + index + closing


def tar(kind, size, compress=gzip.compress):
    """One header that announces `size` bytes, and a thousand megabytes of zeros."""
    header = tarfile.TarInfo("a")
    header.type, header.size = kind, size
    return compress(header.tobuf(tarfile.GNU_FORMAT)) + compress(bytes(10 * MB)) * 100


def bzip2_tar(kind, size):
    return tar(kind, size, bz2.compress)


def video(path, width, height):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", rate=30, width=width, height=height)
        stream.pix_fmt = "yuvj420p"
        black = np.zeros((height * 3 // 2, width), np.uint8)
        frame = av.VideoFrame.from_ndarray(black, format="yuvj420p")
        frame.color_range = av.video.reformatter.ColorRange.JPEG
        container.mux(stream.encode(frame))
        container.mux(stream.encode())


def constant_table(path, rows, **widths):
    """Parquet whose columns are zeros: numbers, or lists of so many numbers."""
    group = min(rows, MB)
    table = pa.table(
        {
            name.replace("__", "."): pa.FixedSizeListArray.from_arrays(
                np.zeros(group * width, np.float32), width
            )
            if width
            else np.zeros(group, np.int64)
            for name, width in widths.items()
        }
    )
    with pq.ParquetWriter(path, table.schema, compression="zstd") as writer:
        for _ in range(rows // group):
            writer.write_table(table)


def hdf5(path, datasets, dtype="f4", fill=None):
    """Datasets of these shapes, which are never written unless there is a `fill`."""
    with h5py.File(path, "w") as file:
        for name, shape in datasets.items():
            chunks = (min(shape[0], 50_000), *shape[1:]) if fill is not None else True
            made = file.create_dataset(name, shape, dtype, chunks=chunks, compression="gzip")
            if fill is not None:
                made[...] = np.full(shape, fill, dtype)


def mcap(path, content, chunks):
    """So many zstd chunks that each expand to `content`."""
    packed = zstandard.compress(content)
    body = struct.pack("<QQQII4sQ", 0, 0, len(content), 0, 4, b"zstd", len(packed)) + packed
    path.write_bytes(b"\x89MCAP0\r\n" + (struct.pack("<BQ", 6, len(body)) + body) * chunks)


def zstd_zeros(path, start, gigabytes):
    path.write_bytes(
        zstandard.compress(start) + zstandard.compress(bytes(100 * MB)) * 10 * gigabytes
    )
