"""A strict reader of the few XML launch tags that our files use. It refuses any other."""

import json
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bodyform.files.refusal import Refusal, reading

# Each tag's required attributes, optional attributes and children.
TAGS = {
    "arg": ({"name"}, {"default", "value", "description"}, set()),
    "set_env": ({"name", "value"}, {"if"}, set()),
    "push_ros_namespace": ({"namespace"}, {"if"}, set()),
    "set_parameter": ({"name", "value"}, {"if"}, set()),
    "set_parameters_from_file": ({"filename"}, {"if"}, set()),
    "include": ({"file"}, {"if"}, {"arg"}),
    "node": ({"pkg", "exec"}, {"if", "args", "output", "respawn", "respawn_delay", "on_exit"}, {"param"}),
    "param": ({"name", "value"}, {"type"}, set()),
}
TRUTH = {"true": True, "1": True, "false": False, "0": False}
DEEPEST_INCLUDE = 8


@dataclass(frozen=True)
class Process:
    """One with a `respawn_delay` is restarted when it ends; one that is `last` ends the launch.

    Its name is its node's, or its nodes' joined by `+`.
    """

    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    respawn_delay: float | None = None
    last: bool = False


def folders() -> tuple[Path, Path]:
    """The package's share folder, and the folder of its executables: installed, or in a checkout."""
    for prefix in Path(__file__).parents[1:]:
        if (prefix / "libexec" / "measurer").exists():
            return prefix, prefix / "libexec"
        if (prefix / "share" / "bodyform" / "launch").is_dir():
            return prefix / "share" / "bodyform", prefix / "lib" / "bodyform"
    raise Refusal("bad_install", "The package's launch files are missing. Install bodyform again.")


def read_launch(name: str, arguments: Mapping[str, str]) -> list[Process]:
    """The nodes of a launch file, which is one of ours by name, or any by path."""
    ours = folders()[0] / "launch" / name
    reader = _Reader(dict(arguments))
    processes = list(reader.read(ours if ours.is_file() else Path(name)))
    if unknown := sorted(arguments.keys() - reader.declared):
        known = ", ".join(sorted(reader.declared))
        raise Refusal("bad_launch", f"{name} has no argument {unknown[0]}. It takes: {known}.")
    return processes


def parameter_rule(name: str, value: object) -> list[str]:
    """The arguments that give a node's parameter this value, and this type."""
    return ["-p", f"{name}:={json.dumps(value, ensure_ascii=False, default=str)}"]


@dataclass
class _Reader:
    """As in `ros2 launch`, what a tag sets holds for all that follows, across includes too."""

    variables: dict[str, str]
    declared: set[str] = field(default_factory=set)
    environment: dict[str, str] = field(default_factory=dict)
    rules: list[str] = field(default_factory=list)
    namespace: str = ""

    def read(self, path: Path, depth: int = 0) -> Iterator[Process]:
        try:
            with reading(path):
                root = ElementTree.parse(path).getroot()
            if root.tag != "launch" or depth > DEEPEST_INCLUDE:
                raise ValueError("it must be one <launch> element, which does not include itself")
            for element in root:
                _check(element, TAGS.keys() - {"param"})
                if _truth(self._expand(element.get("if", "true"))):
                    yield from self._obey(element, depth)
        except (ElementTree.ParseError, ValueError) as error:
            raise Refusal("bad_launch", f"{path}: {error}. Correct that, or use `ros2 launch`.") from error

    def _obey(self, element: Element, depth: int) -> Iterator[Process]:
        given = self._attributes(element)
        match element.tag:
            case "arg":
                self.declared.add(given["name"])
                if given["name"] not in self.variables and "default" not in given:
                    raise Refusal("bad_launch", f"The argument {given['name']} is missing. Add {given['name']}:=VALUE.")
                self.variables.setdefault(given["name"], given.get("default", ""))
            case "set_env":
                self.environment[given["name"]] = given["value"]
            case "push_ros_namespace":
                self.namespace = str(Path("/", self.namespace, given["namespace"]))
                if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", self.namespace, re.ASCII):
                    raise Refusal(
                        "bad_namespace", f"{given['namespace']!r} is no ROS namespace. Use letters, digits and _."
                    )
            case "set_parameter":
                self.rules += parameter_rule(given["name"], given["value"])
            case "set_parameters_from_file":
                with reading(Path(given["filename"])):
                    Path(given["filename"]).stat()
                self.rules += ["--params-file", given["filename"]]
            case "include":
                self.variables |= {arg["name"]: arg.get("value", "") for arg in map(self._attributes, element)}
                yield from self.read(Path(given["file"]), depth + 1)
            case "node":
                yield self._node(element, given)

    def _node(self, element: Element, given: dict[str, str]) -> Process:
        words = re.findall(r"(?:\$\([^)]*\)|\S)+", element.get("args", ""))  # what is substituted is never split
        words = list(map(self._expand, words))
        command = [*_program(given["pkg"], given["exec"]), *words, "--ros-args"]
        command += ["-r", f"__ns:={self.namespace or '/'}", *self.rules]
        for parameter in map(self._attributes, element):
            name, value = parameter["name"], parameter["value"]
            command += parameter_rule(name, value) if parameter.get("type") == "str" else ["-p", f"{name}:={value}"]
        delay = float(given.get("respawn_delay", 0)) if _truth(given.get("respawn", "false")) else None
        name = "+".join(words) if given["exec"] == "together" and words else given["exec"]
        return Process(name, command, dict(self.environment), delay, given.get("on_exit") == "shutdown")

    def _attributes(self, element: Element) -> dict[str, str]:
        return {name: self._expand(text) for name, text in element.items()}

    def _expand(self, text: str) -> str:
        """`text` with its substitutions made. What a variable holds is never expanded again."""
        if test := re.fullmatch(r"\$\(not-equals x\$\(var (\w+)\) x\)", text):
            return str(self._substitute(f"var {test[1]}") != "")
        return re.sub(r"\$\(([^)]*)\)", lambda found: self._substitute(found[1]), text)

    def _substitute(self, words: str) -> str:
        match words.split():
            case ["var", name] if name in self.variables:
                return self.variables[name]
            case ["find-pkg-share", "bodyform"]:
                return str(folders()[0])
        raise ValueError(f"`bodyform launch` does not know $({words})")


def _check(element: Element, allowed: set[str]) -> None:
    if element.tag not in allowed:
        raise ValueError(f"`bodyform launch` does not know <{element.tag}> in this place")
    required, optional, children = TAGS[element.tag]
    if missing := required - element.attrib.keys():
        raise ValueError(f"<{element.tag}> needs the attribute {min(missing)}")
    if unknown := element.attrib.keys() - required - optional:
        raise ValueError(f"`bodyform launch` does not know the attribute {min(unknown)} of <{element.tag}>")
    for child in element:
        _check(child, children)


def _truth(text: str) -> bool:
    if text.lower() not in TRUTH:
        raise ValueError(f"{text!r} is neither true nor false")
    return TRUTH[text.lower()]


def _program(package: str, name: str) -> list[str]:
    if package == "bodyform" and (script := folders()[1] / name).exists():
        return [sys.executable, str(script)]
    if package != "bodyform" and (found := shutil.which(name)):
        return [found]
    raise Refusal("not_installed", f"The executable {name} of the package {package} is missing. Install it.")
