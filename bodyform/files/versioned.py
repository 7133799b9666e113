"""Stored files: each names its format and version, and appears whole or not at all."""

import json
import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bodyform.files.refusal import Refusal, reading


@contextmanager
def atomic(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` once the block ends well.

    A `private` file is readable by its owner alone.
    """
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        if path.parent.is_file():
            raise Refusal("cannot_write", f"{path.parent} is a file, where a folder is needed. Name a folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(mode=0o600 if private else 0o666)
        try:
            yield scratch
            with open(scratch, "rb") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            "cannot_write", f"{path} cannot be written: {error.strerror}. Free some space or choose another folder."
        ) from error


def write_json(path: Path, kind: str, version: int, content: Mapping[str, Any], *, private: bool = False) -> None:
    with atomic(path, private=private) as scratch:
        scratch.write_text(json.dumps({"format": kind, "version": version, **content}, indent=1) + "\n", "utf-8")


def write_npz(path: Path, kind: str, version: int, arrays: Mapping[str, Any], *, private: bool = False) -> None:
    with atomic(path, private=private) as scratch, open(scratch, "wb") as file:
        np.savez_compressed(file, format=kind, version=version, **arrays)


def read_json(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The content that `write_json` stored. Another format or a newer version is refused."""
    with _parsing(path, kind):
        return checked(json.loads(path.read_bytes()), path, kind, version)


def read_npz(path: Path, kind: str, version: int, *only: str) -> dict[str, Any]:
    """The arrays that `write_npz` stored, or `only` some. Another format or a newer version is refused."""
    with _parsing(path, kind), np.load(path, allow_pickle=False) as archive:
        names = ("format", "version", *only) if only else archive.files
        return checked({name: archive[name] for name in names}, path, kind, version)


def checked(content: object, path: Path, kind: str, version: int) -> dict[str, Any]:
    """`content` less its `format` and `version` keys, once they are found to be the expected ones."""
    if not isinstance(content, dict) or str(content.get("format")) != kind:
        raise Refusal("wrong_format", f"{path} is not a {kind} file. Name one whose `format` is {kind}.")
    if "version" not in content:
        raise Refusal("wrong_version", f"{path} does not say its version. Add `version: {version}`.")
    if str(content["version"]) != str(version):
        raise Refusal(
            "wrong_version",
            f"{path} has version {content.get('version')} of the {kind} format, and this release reads {version}. "
            "Upgrade bodyform.",
        )
    return {key: value for key, value in content.items() if key not in ("format", "version")}


@contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    try:
        with reading(path):
            yield
    except (ValueError, EOFError, RecursionError, zipfile.BadZipFile) as error:
        raise Refusal(
            "damaged", f"{path} is not a whole {kind} file ({error}). Restore it or make it again."
        ) from error
