"""rosbag2 folders, read and written through `rosbags`, so that neither needs ROS."""

import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import yaml
from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader, ReaderError, StoragePlugin, Writer
from rosbags.typesys.store import Typestore

from bodyform.files.refusal import Refusal
from bodyform.files.versioned import atomic

CLOUD = "sensor_msgs/msg/PointCloud2"
STORAGES = ("mcap", "sqlite3")
OPEN_PART = ".open"
LATCHED_WITHIN = 30 * 10**9  # nanoseconds in which a new recording hears of earlier fittings
SCAN_TO_RECORD = 3600.0  # seconds; no scan waits longer for its fitting to be stored
INFORMATION = "rosbag2_bagfile_information"
METADATA_VERSION: Final = 8  # version 9 writes QoS in a form that Humble does not read


@contextmanager
def open_bag(path: Path) -> Iterator[Reader]:
    """A bag's folder or one of its storage files, open for reading. A missing or damaged one is refused."""
    if not path.exists():
        raise Refusal("bad_bag", f"{path} does not exist. Name the bag's folder, which holds metadata.yaml.")
    try:
        with Reader(path) as reader:
            yield reader
    except (ReaderError, OSError, sqlite3.Error) as error:
        raise Refusal(
            "bad_bag",
            f"{path} cannot be read as a bag ({error}). Name the folder that holds metadata.yaml. If the recording "
            "was cut short, run `ros2 bag reindex` on it.",
        ) from error


def clouds_in(bag: Reader) -> list[str]:
    """The topics on which a bag has PointCloud2 messages."""
    return sorted({c.topic for c in bag.connections if c.msgtype == CLOUD and c.msgcount})


def scan_topic(bag: Reader, wanted: str = "") -> str:
    """The topic that holds the customers' scans: `wanted`, or one named `scan`, or else the only one with clouds."""
    clouds = clouds_in(bag)
    people = [topic for topic in clouds if not topic.endswith("/calibration/scan")]
    if wanted:
        found = [topic for topic in clouds if topic.strip("/") == wanted.strip("/")]
    else:
        found = [topic for topic in people if topic.split("/")[-1] == "scan"] or people
    if len(found) == 1:
        return found[0]
    if not clouds:
        raise Refusal("no_scans", f"{bag.path} holds no PointCloud2 message. Record the scanner's topic.")
    raise Refusal("which_topic", f"{bag.path} has clouds on {', '.join(clouds)}. Name one of them as the topic.")


def may_hold(path: Path, fittings: Mapping[str, float]) -> bool:
    """Whether a bag holds one of these fittings, given as id to time, or cannot be shown not to.

    Our own messages carry the id. Of a bag of bare clouds, only the time of recording can tell.
    """
    needles = [fitting_id.encode() for fitting_id in fittings]
    if (path / OPEN_PART).exists():
        return True
    try:
        with open_bag(path) as bag:
            start, end = bag.start_time / 1e9, bag.end_time / 1e9 + SCAN_TO_RECORD
            during = any(start <= time <= end for time in fittings.values())
            if not during and not any(time < start for time in fittings.values()):
                return False
            if ours := [c for c in bag.connections if c.msgtype.startswith("bodyform_msgs/")]:
                heard = bag.messages(ours, stop=None if during else bag.start_time + LATCHED_WITHIN)
                return any(needle in data for _, _, data in heard for needle in needles)
            return during and bool(clouds_in(bag))
    except Refusal:
        return path.is_dir() and any(path.iterdir())


class BagWriter:
    """Writes a bag in parts, as rosbag2 does when it splits one, into a folder that only its owner can open.

    A storage file cannot be read until it is closed. So a crash or a full disk costs only the open part.
    """

    def __init__(self, folder: Path, storage: str, types: Typestore) -> None:
        self.folder, self._types = folder.resolve(), types
        self._storage = StoragePlugin[storage.upper()]
        self._scratch = self.folder / OPEN_PART
        self._parts: list[dict[str, Any]] = []
        self._writer: Writer | None = None
        self._connections: dict[str, Connection] = {}
        if storage == "sqlite3" and set("?#%") & set(str(self.folder)):  # rosbags puts the path in a URI as it is
            raise Refusal("cannot_write", f"{self.folder} has ?, # or % in it. Choose another folder, or mcap.")
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()):
                raise Refusal("bag_exists", f"{folder} is not empty. Name a new folder for the recording.")
            folder.chmod(0o700)

    def write(self, topic: str, type_name: str, time_ns: int, data: bytes) -> None:
        """Add one serialized message. With no QoS recorded, `ros2 bag play` offers it reliable and volatile."""
        with self._writing():
            if self._writer is None:
                self._writer = Writer(self._scratch, version=METADATA_VERSION, storage_plugin=self._storage)
                self._writer.open()
                self._connections = {}
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(topic, type_name, typestore=self._types)
            self._writer.write(self._connections[topic], time_ns, data)

    def close_part(self) -> None:
        """Make all that was written so far part of the bag. Writing may go on afterwards."""
        if self._writer is None:
            return
        with self._writing():
            self._writer.close()
            self._writer = None
            part = yaml.safe_load((self._scratch / "metadata.yaml").read_bytes())[INFORMATION]
            written = self._scratch / part["files"][0]["path"]
            name = part["files"][0]["path"] = f"{self.folder.name}_{len(self._parts)}{written.suffix}"
            with atomic(self.folder / name) as scratch:
                written.replace(scratch)
            shutil.rmtree(self._scratch)
            self._parts.append(part)
            with atomic(self.folder / "metadata.yaml") as scratch:
                scratch.write_text(yaml.safe_dump({INFORMATION: _joined(self._parts)}), "utf-8")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._writer = None
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise Refusal(
                "cannot_write",
                f"The bag {self.folder} cannot be written: {error}. Free some space or choose another folder.",
            ) from error


def _joined(parts: list[dict[str, Any]]) -> Mapping[str, Any]:
    """The metadata of a whole bag, from that of its parts."""
    topics: dict[str, dict[str, Any]] = {}
    for part in parts:
        for entry in part["topics_with_message_count"]:
            total = topics.setdefault(entry["topic_metadata"]["name"], entry | {"message_count": 0})
            total["message_count"] += entry["message_count"]
    start, last_start = (part["starting_time"]["nanoseconds_since_epoch"] for part in (parts[0], parts[-1]))
    return parts[0] | {
        "duration": {"nanoseconds": max(0, last_start - start) + parts[-1]["duration"]["nanoseconds"]},
        "message_count": sum(part["message_count"] for part in parts),
        "topics_with_message_count": list(topics.values()),
        "files": [part["files"][0] for part in parts],
        "relative_file_paths": [part["files"][0]["path"] for part in parts],
    }
