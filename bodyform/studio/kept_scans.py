"""Raw scans, which a studio keeps only on request, and no longer than its records."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from bodyform.files.refusal import reading
from bodyform.files.versioned import atomic
from bodyform.studio.records import SECONDS_PER_DAY

KEPT_FOLDER = "kept-scans"


def kept_path(data_folder: Path, fitting_id: str) -> Path:
    return data_folder / KEPT_FOLDER / f"{fitting_id}.ply"


def arrived_path(data_folder: Path, fitting_id: str) -> Path:
    """Where a scan waits until its fitting is stored, as an earlier one may have its id."""
    return kept_path(data_folder, f"{fitting_id}-arrived")


def keep_scan(data_folder: Path, fitting_id: str, points: np.ndarray) -> Path:
    """Write points (n, 3) as a PLY file that only its owner can read. Gives its path once it is settled."""
    kind = "float" if points.dtype == np.float32 else "double"
    properties = "".join(f"property {kind} {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{properties}end_header\n"
    with atomic(arrived_path(data_folder, fitting_id), private=True) as scratch:
        scratch.write_bytes(header.encode() + points.astype("<f4" if kind == "float" else "<f8").tobytes())
    return kept_path(data_folder, fitting_id)


def settle_scan(data_folder: Path, fitting_id: str, earlier_id: str) -> None:
    """Give a scan that has arrived its fitting's name. An earlier one of that name takes `earlier_id`, if given."""
    kept = kept_path(data_folder, fitting_id)
    with reading(kept):
        if earlier_id and kept.exists():
            kept.replace(kept_path(data_folder, earlier_id))
        if (arrived := arrived_path(data_folder, fitting_id)).exists():
            arrived.replace(kept)


def expire_scans(data_folder: Path, keep_days: float) -> None:
    for path in (data_folder / KEPT_FOLDER).glob("*.ply"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - keep_days * SECONDS_PER_DAY:
                path.unlink()
