"""The calls to huggingface_hub, with its errors in words for the user."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from inspection.errors import InspectionError, cause
from inspection.hub.addresses import Address

#: False sends none. None sends that of whoever runs this: `HF_TOKEN`, or `hf auth login`.
Token = str | Literal[False] | None
#: Told the files done, their total, and the stage.
Progress = Callable[[int, int, str], None]
#: A sample may come from a dataset far over the delivery limits, whose list must still fit.
MOST_LISTED = 2_000_000
AT_ONCE = 8
TIMEOUT_S = 20


class Dataset(NamedTuple):
    repo: str
    commit: str
    #: As the card states it. Empty where it states none.
    licence: str = ""

    def __str__(self) -> str:
        return str(Address(self.repo, self.commit))


def pin(address: Address, token: Token) -> Dataset:
    """Every later request names the commit, so that a push cannot change what is inspected."""
    from huggingface_hub import HfApi

    # An HTTP library quotes a header that it cannot send.
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InspectionError("The token holds a space or another character that no token has.")
    with _explained(address):
        api = HfApi(token=token)
        info = api.dataset_info(address.repo, revision=address.revision, timeout=TIMEOUT_S)
    if not re.fullmatch(r"[0-9a-f]{40}", info.sha or ""):
        raise InspectionError(f"The Hub names no commit for {address}.")
    stated = info.card_data.to_dict() if info.card_data else {}
    licence = stated.get("license_name") or stated.get("license") or ""
    words = ", ".join(map(str, licence)) if isinstance(licence, list) else str(licence)
    return Dataset(address.repo, str(info.sha), "".join(filter(str.isprintable, words))[:200])


def sizes(dataset: Dataset, token: Token) -> dict[str, int]:
    """Each file's bytes, by its name."""
    from huggingface_hub import HfApi, RepoFile

    found: dict[str, int] = {}
    with _explained(Address(dataset.repo, dataset.commit)):
        for item in HfApi(token=token).list_repo_tree(
            dataset.repo, recursive=True, revision=dataset.commit, repo_type="dataset"
        ):
            if {"", ".", ".."} & set(item.path.split("/")):
                raise InspectionError(f"The file {item.path!r} leads outside the dataset.")
            # The client keeps its own records under `.cache`.
            if isinstance(item, RepoFile) and not item.path.startswith((".cache/", ".git")):
                found[item.path] = item.size
            if len(found) > MOST_LISTED:
                raise InspectionError(f"{dataset.repo} holds over {MOST_LISTED:,} files.")
    return found


def download(
    dataset: Dataset, names: Sequence[str], target: Path, token: Token, progress: Progress
) -> None:
    """A file that an earlier attempt finished is kept, without a request."""
    from huggingface_hub import HfApi

    api = HfApi(token=token)

    def one(name: str) -> None:
        api.hf_hub_download(
            dataset.repo, name, repo_type="dataset", revision=dataset.commit, local_dir=target
        )

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        progress(0, len(names), "Downloading")
        with _explained(Address(dataset.repo, dataset.commit)):
            for done, _ in enumerate(pool.map(one, names), start=1):
                progress(done, len(names), "Downloading")
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _explained(address: Address) -> Iterator[None]:
    from huggingface_hub import errors

    repo = address.repo
    try:
        yield
    except errors.GatedRepoError as error:
        raise InspectionError(
            f"{repo} is gated. Accept its terms on the Hub, and give that account's token."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise InspectionError(
            f"The Hub has no dataset {repo}, or it is private and needs a token that may read it."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise InspectionError(f"{repo} has no revision {address.revision}.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        advice = "Check the token." if status in (401, 403) else "Try again later."
        raise InspectionError(f"The Hub answered {status} for {repo}. {advice}") from error
    except (errors.HTTPError, errors.XetDownloadError, OSError, ValueError) as error:
        raise InspectionError(f"{repo} could not be fetched: {cause(error)}.") from error
