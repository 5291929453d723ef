"""Fetching public files once, checked and written atomically."""

import hashlib
import http.client
import logging
import os
import shutil
import urllib.error
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from molglot.errors import MolglotError
from molglot.files import atomic

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30


class DownloadError(MolglotError):
    """A public file could not be had."""


def offline() -> bool:
    return os.environ.get("MOLGLOT_OFFLINE", "") not in ("", "0")


def download(url: str, path: Path, git_blob_id: str | None = None) -> Path:
    """Fetch `url` to `path`, unless a good copy is there."""
    if path.is_file() and git_blob_id in (None, _git_blob_id(path)):
        return path
    if offline():
        raise DownloadError(f"{url} is not downloaded, and MOLGLOT_OFFLINE is set.")
    log.info("Downloading %s", url)
    with atomic(path) as scratch:
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                with scratch.open("wb") as file:
                    shutil.copyfileobj(response, file)
                if response.length:
                    raise DownloadError(f"The download of {url} broke off before its end.")
        except (
            urllib.error.URLError,
            http.client.HTTPException,
            ConnectionError,
            TimeoutError,
        ) as error:
            raise DownloadError(f"Could not download {url}: {error}.") from error
        if git_blob_id not in (None, _git_blob_id(scratch)):
            raise DownloadError(f"{url} does not match its published checksum.")
    return path


def download_from_hub(repository: str, patterns: Sequence[str], kind: str = "dataset") -> Path:
    """The local folder that holds the repository's files that match `patterns`."""
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            repository,
            repo_type=kind,
            allow_patterns=list(patterns),
            local_files_only=offline(),
            endpoint=os.environ.get("HF_ENDPOINT"),
            etag_timeout=TIMEOUT_SECONDS,
        )
    except Exception as error:  # The Hub's client lets its HTTP library's errors through.
        cause = "MOLGLOT_OFFLINE is set" if offline() else str(error).strip().split("\n")[0]
        raise DownloadError(
            f"Could not download {repository} from the Hugging Face Hub: {cause.rstrip('.')}."
        ) from error
    return Path(folder)


def _git_blob_id(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()
