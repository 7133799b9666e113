"""The part of `bodyform doctor` that needs ROS: the nodes themselves judge the install and their parameters."""

from pathlib import Path

from rcl_interfaces.srv import GetParameters, ListParameters

from bodyform.files.refusal import Refusal
from bodyform_nodes.parameter_file import parameters_in
from bodyform_nodes.trial import trial_studio

LAUNCH_ARGUMENTS = {"fleet", "data_folder"}
NOT_STARTED = {"recorder", "player", "clusterer"}


def check_graph(params: Path | None, namespace: str = "") -> str:
    """Start a simulated studio with these parameters. ROS ignores a misspelt one in silence; here it is refused."""
    asked = parameters_in(params, namespace) if params else set()
    if misplaced := LAUNCH_ARGUMENTS & {name for _, name in asked}:
        raise Refusal("bad_parameter", f"{params} sets {min(misplaced)}. Give it to the launch as {min(misplaced)}:=…")
    with trial_studio(None, params, namespace=namespace) as studio:
        here = studio.node.get_namespace()
        services = [name for name, _ in studio.node.get_service_names_and_types() if name.startswith(f"{here}/")]
        declared = {
            (service.split("/")[-2], name)
            for service in services
            if service.endswith("/list_parameters")
            for name in studio.call(ListParameters, service).result.names
        }
        asking = GetParameters.Request(names=["export_folder"])
        watched = studio.call(GetParameters, "scanner/get_parameters", asking).values[0].string_value
    known = declared | {(wildcard, name) for _, name in declared for wildcard in ("*", "**")}
    if unknown := sorted(f"{name} for {node}" for node, name in asked - known if node not in NOT_STARTED):
        raise Refusal("bad_parameter", f"No node reads {', '.join(unknown)}. Correct {params}: docs/ros.md lists them.")
    if watched and not Path(watched).expanduser().is_dir():
        raise Refusal("unreadable", f"The export_folder {watched} is no folder. Correct {params}, or mount it.")
    return f"A simulated studio starts with {params or 'the shipped parameters'}."
