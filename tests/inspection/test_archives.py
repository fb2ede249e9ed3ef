import gzip
import hashlib
import io
import shutil
import tarfile
import zipfile

import pytest

from inspection import InspectionError, Limits, inspect, unpack, verify_files
from tests.inspection.deliveries import delivery, zipped


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, data in members.items():
            bundle.writestr(name, data)
    return path


def tar_of(path, members):
    with tarfile.open(path, "w:gz") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return path


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_under_any_name_gives_the_report_of_its_folder(tmp_path, kind):
    folder = delivery(tmp_path / "lot", episodes=2, cameras=())
    archive = shutil.make_archive(str(tmp_path / "packed"), kind, tmp_path, "lot")

    assert inspect(shutil.move(archive, tmp_path / "upload")).to_json() == inspect(folder).to_json()


@pytest.mark.parametrize("pack", [zip_of, tar_of])
@pytest.mark.parametrize(
    "name", ["../escaped", "a/../../escaped", "{root}/escaped", "..\\escaped", "C:/escaped"]
)
def test_a_member_cannot_leave_the_folder(tmp_path, pack, name):
    archive = pack(tmp_path / "bad", {name.format(root=tmp_path): b"x"})

    with pytest.raises(InspectionError, match="leads outside the delivery"):
        unpack(archive, tmp_path / "into")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, "zip"])
def test_links_and_devices_are_refused(tmp_path, kind):
    if kind == "zip":
        link = zipfile.ZipInfo("link")
        link.external_attr = 0o120777 << 16
        zip_of(tmp_path / "bad", {link: str(tmp_path)})
    else:
        with tarfile.open(tmp_path / "bad", "w") as tar:
            member = tarfile.TarInfo("link")
            member.type, member.linkname = kind, str(tmp_path)
            tar.addfile(member)

    with pytest.raises(InspectionError, match="'link' is a link or a device"):
        unpack(tmp_path / "bad", tmp_path / "into")


@pytest.mark.parametrize("pack", [zip_of, tar_of])
@pytest.mark.parametrize(
    ("limits", "words"), [(Limits(max_bytes=1999), "1,999 bytes"), (Limits(max_files=1), "1 files")]
)
def test_passing_a_limit_names_it_before_the_bytes_are_written(tmp_path, pack, limits, words):
    archive = pack(tmp_path / "big", {"a": bytes(1000), "b": bytes(1000)})

    with pytest.raises(InspectionError, match=f"limit of {words}"):
        unpack(archive, tmp_path / "into", limits)
    assert not (tmp_path / "into/b").exists()
    assert (unpack(archive, tmp_path / "into", Limits(2000, 2)) / "b").read_bytes() == bytes(1000)


@pytest.mark.parametrize("pack", [zip_of, tar_of])
def test_an_archive_cut_short_says_so(tmp_path, pack):
    archive = pack(tmp_path / "cut", {"a": hashlib.shake_128().digest(50_000)})
    archive.write_bytes(archive.read_bytes()[:20_000])

    with pytest.raises(InspectionError, match="cannot be unpacked"):
        unpack(archive, tmp_path / "into")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:1024],
        lambda data: data[:1200],
        lambda data: data[:1024] + b"?" + data[1025:],
        lambda data: data[:1024] + bytes(512) + data[1536:],
        lambda data: gzip.compress(data)[:-8] + bytes(8),
    ],
)
def test_a_tar_never_loses_its_later_members_unsaid(tmp_path, spoil):
    archive = tar_of(tmp_path / "lot", {"a": b"first", "b": b"second"})
    archive.write_bytes(spoil(gzip.decompress(archive.read_bytes())))

    with pytest.raises(InspectionError, match="cannot be unpacked"):
        unpack(archive, tmp_path / "into")


def test_a_damaged_member_of_a_zip_costs_only_its_episode(tmp_path):
    rows = "lot/data/chunk-000/episode_000001.parquet"
    archive = zipped(delivery(tmp_path / "lot", episodes=3, cameras=()))
    with zipfile.ZipFile(archive) as bundle:
        at = bundle.getinfo(rows).header_offset + 500
    data = archive.read_bytes()
    archive.write_bytes(data[:at] + bytes(20) + data[at + 20 :])

    report = inspect(archive)

    assert [episode.usable for episode in report.episodes] == [True, False, True]
    assert report.notes == [f"Not inspected: {rows}. The zip is damaged there."]
    with pytest.raises(InspectionError, match="cannot be unpacked"):
        unpack(archive, tmp_path / "into")


def test_the_vendors_checksums_are_verified_in_each_usual_form(tmp_path):
    def digest(algorithm, text):
        return hashlib.new(algorithm, text.encode()).hexdigest()

    (tmp_path / "data").mkdir()
    for name in "abcd":
        (tmp_path / "data" / name).write_text(name)
    lines = [
        f"{digest('sha256', 'a').upper()} *./data/a",
        f"{digest('sha256', 'x')}  data\\b",
        f"{'0' * 64}  gone",
    ]
    (tmp_path / "SHA256SUMS").write_bytes("\r\n".join(lines).encode("utf-16"))
    (tmp_path / "data/checksums.txt").write_text(f"MD5 (c) = {digest('md5', 'c')}\n")
    (tmp_path / "data/d.sha1").write_text(digest("sha1", "d"))
    (tmp_path / "md5sums").write_text("to follow")

    assert verify_files(tmp_path, jobs=2)["checksums"] == {
        "listed": 5,
        "matched": 3,
        "wrong": ["data/b"],
        "missing": ["gone"],
        "unusable_lists": ["md5sums"],
    }


def test_the_manifest_is_what_sha256sum_prints_and_its_hash_covers_it(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    line = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  a\n"

    found = verify_files(tmp_path)

    assert (found["manifest"], found["files"], found["bytes"]) == (line, 1, 3)
    assert found["hash"] == hashlib.sha256(line.encode()).hexdigest()
