"""Hashes every file of a delivery, and holds the hashes against the vendor's checksums."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inspection.episodes import Json
from inspection.errors import InspectionError
from inspection.files import inside, read_text, walk
from inspection.readers.naming import clean

ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}
LIST = re.compile(
    r"(^|/)((md5|sha(1|256|512))sums?|checksums?|manifest-(md5|sha[0-9]+))(\.txt)?$"
    r"|\.(md5|sha1|sha256|sha512)(sum)?$",
    re.I,
)
GNU_LINE = re.compile(r"\\?(?P<hash>[0-9a-f]{32,128})(?:\s+\*?(?P<name>.+))?", re.I)
BSD_LINE = re.compile(r"\w+ ?\((?P<name>.+)\) ?= (?P<hash>[0-9a-f]{32,128})", re.I)
MAX_NAMED = 100


def verify_files(
    root: Path | str, progress: Callable[[int, int], None] | None = None, *, jobs: int = 1
) -> Json:
    """Read every byte once. `progress` is told the files done and their total.

    `hash` is the SHA-256 of `manifest`, which is in the format of `sha256sum`. Of the vendor's
    checksums, `wrong` and `missing` name the first hundred files that did not match.
    """
    path = Path(root).resolve()
    root, names = (path, sorted(walk(path))) if path.is_dir() else (path.parent, [path.name])
    claims: dict[str, set[str]] = defaultdict(set)
    unusable = []
    for source in filter(LIST.search, names):
        listed = list(_claims(root, source))
        unusable += [] if listed else [clean(source)]
        for name, digest in listed:
            claims[name].add(digest)

    def measure(name: str) -> tuple[int, dict[str, str]] | None:
        return _hash(root, name, {"sha256", *(ALGORITHMS[len(d)] for d in claims.get(name, ()))})

    hashed = {}
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(measure, names) if jobs > 1 else map(measure, names)
        for done, (name, result) in enumerate(zip(names, results, strict=True), start=1):
            if result:
                hashed[name] = result
            if progress:
                progress(done, len(names))
    missing = sorted(claims.keys() - hashed.keys())
    wrong = [n for n in sorted(claims) if n in hashed and not claims[n] <= {*hashed[n][1].values()}]
    # Without the wrapping folder, so that a delivery hashes the same however it was packed.
    wrapper = posixpath.commonpath([posixpath.dirname(name) for name in hashed] or [""])
    manifest = "".join(
        f"{digests['sha256']}  {clean(name.removeprefix(wrapper).lstrip('/'), 4096)}\n"
        for name, (_, digests) in hashed.items()
    )
    return {
        "hash": hashlib.sha256(manifest.encode()).hexdigest(),
        "manifest": manifest,
        "files": len(hashed),
        "bytes": sum(size for size, _ in hashed.values()),
        "checksums": {
            "listed": len(claims),
            "matched": len(claims) - len(missing) - len(wrong),
            "wrong": [clean(name) for name in wrong[:MAX_NAMED]],
            "missing": [clean(name) for name in missing[:MAX_NAMED]],
            "unusable_lists": unusable[:MAX_NAMED],
        },
    }


def _claims(root: Path, source: str) -> Iterator[tuple[str, str]]:
    """Each (file, digest) in a list as `sha256sum`, `md5`, `shasum` or BagIt writes it."""
    try:
        lines = read_text(root, source).splitlines()
    except InspectionError:
        return
    for line in map(str.strip, lines):
        match = GNU_LINE.fullmatch(line) or BSD_LINE.fullmatch(line)
        if match and len(match["hash"]) in ALGORITHMS:
            name = (match["name"] or Path(source).stem).replace("\\", "/")
            name = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
            # `sha256sum * > SHA256SUMS` lists the list itself, as it was when half written.
            if name != source:
                yield name, match["hash"].lower()


def _hash(root: Path, name: str, algorithms: set[str]) -> tuple[int, dict[str, str]] | None:
    digests = {algorithm: hashlib.new(algorithm, usedforsecurity=False) for algorithm in algorithms}
    try:
        with inside(root, name).open("rb", buffering=0) as file:
            while block := file.read(1 << 18):
                for digest in digests.values():
                    digest.update(block)
            return file.tell(), {key: digest.hexdigest() for key, digest in digests.items()}
    except (InspectionError, OSError):
        return None
