"""Small files that describe far more than they hold."""

import bz2
import gzip
import io
import struct
import tarfile
import zipfile

import av
import numpy as np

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
