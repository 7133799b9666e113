"""Parameters, each declared once with its default, description and range, and read at start."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from bodyform.files.folder import default_folder
from bodyform.files.refusal import Refusal

if TYPE_CHECKING:
    from bodyform.mannequin.fleet import Fleet

Setting = TypeVar("Setting", bool, int, float, str, list[str], list[float])


def declare(
    node: Node,
    name: str,
    default: Setting,
    description: str,
    within: tuple[float, float] | None = None,
    choices: Sequence[str] = (),
) -> Setting:
    """The value of a read-only parameter. A whole number serves for a float; any other mismatch is refused."""
    wanted = f"one of {', '.join(map(repr, choices))}" if choices else f"a value like {default!r}"
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    if choices:
        descriptor.additional_constraints = wanted
    if within and isinstance(default, float):
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(within[0]), to_value=float(within[1]))]
    elif within:
        descriptor.integer_range = [IntegerRange(from_value=within[0], to_value=within[1])]
    if within:
        wanted = f"{'a' if isinstance(default, float) else 'a whole'} number from {within[0]:g} to {within[1]:g}"

    refusal = Refusal("bad_parameter", f"{node.get_name()}'s parameter {name} must be {wanted}. Correct it.")
    try:
        parameter = node.get_parameter(name) if node.has_parameter(name) else None
        value: Any = (parameter or node.declare_parameter(name, default, descriptor)).value
    except InvalidParameterValueException:
        raise refusal from None
    if isinstance(default, float) and type(value) is int:
        value = float(value)
    if isinstance(default, list) and isinstance(value, Sequence) and not isinstance(value, str):
        value = list(value)
    if type(value) is not type(default) or (choices and value not in choices):
        raise refusal
    if within and isinstance(value, int | float) and not within[0] <= value <= within[1]:
        raise refusal
    return value


def declare_path(node: Node, name: str, description: str) -> Path | None:
    """A parameter that names a file or folder; None when it is empty."""
    text = declare(node, name, "", description)
    return Path(text).expanduser().absolute() if text else None


def data_folder(node: Node) -> Path:
    """The studio's data folder, which is made, for its owner alone, if it is missing."""
    described = "Holds records and reports, and every path that arrives over ROS. Empty: the user's data folder."
    folder = declare_path(node, "data_folder", described) or default_folder(node.get_namespace())
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal("cannot_write", f"{folder} cannot be made: {error.strerror}. Set another data_folder.") from error
    return folder


def fleet(node: Node) -> "Fleet":
    """The studio's mannequins."""
    from bodyform.mannequin.fleet import load_fleet  # pydantic is slow to import, and only some nodes need it

    return load_fleet(declare_path(node, "fleet", "The fleet file. Empty: the shipped, simulated fleet."))
