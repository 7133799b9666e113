"""A ROS parameter file, for a trial studio: what it sets, and a copy whose nodes are in another namespace."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from bodyform.files.refusal import Refusal, reading


def parameters_in(path: Path, namespace: str) -> set[tuple[str, str]]:
    """Each node's name, with the dotted name of each parameter that the file gives it in `namespace`.

    ROS ignores a node of another namespace in silence. Here it is refused, unless the file sets this one's too.
    """
    ours, others = set(), {}
    with _parsing(path):
        for trail in _leaves(yaml.safe_load(path.read_bytes()), ()):
            at = trail.index("ros__parameters", 1)
            *places, node = re.findall(r"[^/]+", "/".join(trail[:at]))
            if node == "**":
                places.append(node)
            pattern = "".join({"**": r"(/\w+)*", "*": r"/\w+"}.get(place, re.escape(f"/{place}")) for place in places)
            if re.fullmatch(pattern, _joined(namespace)):
                ours.add((node, ".".join(trail[at + 1 :])))
            else:
                others[node] = _joined(*trail[:at])
    for node in sorted(others.keys() - {node for node, _ in ours}):
        raise Refusal(
            "bad_parameter",
            f"{path} sets {others[node]}, which is not in the namespace {_joined(namespace) or '/'}. "
            "Give the studio's --namespace, or start the name with /**/.",
        )
    return ours


def moved_under(path: Path, namespace: str) -> str:
    """The file's text with `namespace` before every node. Values stay as written: ROS reads YAML its own way."""
    with _parsing(path):
        text = path.read_text("utf-8-sig")
        tree = yaml.compose(text)
        for key, _ in reversed(tree.value if tree else []):
            text = text[: key.start_mark.index] + json.dumps(_joined(namespace, key.value)) + text[key.end_mark.index :]
    return text


def _joined(*names: str) -> str:
    return "".join(f"/{part}" for name in names for part in name.split("/") if part)


def _leaves(tree: object, trail: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(tree, dict):
        for key, branch in tree.items():
            yield from _leaves(branch, (*trail, str(key)))
    elif tree is not None or trail:
        yield trail


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        with reading(path):
            yield
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Refusal(
            "bad_parameter", f"{path} is not YAML of nodes, each with its `ros__parameters`. See config/studio.yaml."
        ) from error
