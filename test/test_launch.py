"""Reading launch files, and supervising their processes."""

import os
import select
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from graph import STARTUP
from rcl_interfaces.srv import ListParameters

from bodyform.files.refusal import Refusal
from bodyform_msgs.msg import Value
from bodyform_nodes.launch_file import Process, folders, read_launch
from bodyform_nodes.launching import launched

PROCESSES = {"measurer+scanner", "simulator+classifier+interpolator+visualizer", "actuator_driver", "studio"}
TUNABLES = (
    "glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:"
    "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=67108864"
)


def python(name, code, **options):
    return Process(name, [sys.executable, "-c", code], **options)


def test_the_studio_stays_on_this_host_and_restarts_every_node():
    processes = read_launch("studio.launch.xml", {})
    assert {process.name for process in processes} == PROCESSES
    for process in processes:
        for_clouds = {"GLIBC_TUNABLES": TUNABLES} if process.name in ("measurer+scanner", "studio") else {}
        assert process.environment == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", **for_clouds}
        assert process.respawn_delay is not None


def test_a_replay_has_its_own_namespace_and_a_path_stays_text():
    player = read_launch("replay.launch.xml", {"bag": "2027: $(var x) it's"})[-1]
    assert "__ns:=/replay" in player.command
    assert '''bag:="2027: $(var x) it's"''' in player.command


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("<group/>", "<group>"),
        ('<node pkg="bodyform" exec="studio" launch-prefix="gdb"/>', "launch-prefix"),
        ('<node pkg="bodyform" exec="studio"><remap from="a" to="b"/></node>', "<remap>"),
        ('<node pkg="bodyform"/>', "exec"),
        ('<node pkg="bodyform" exec="butler"/>', "butler"),
        ('<set_env name="A" value="$(eval 1)"/>', "eval"),
        ('<set_env name="A" value="1" if="maybe"/>', "maybe"),
        ('<arg name="needed"/>', "needed:="),
        ('<include file="{path}"/>', "include itself"),
        ("<node", "line 1"),
    ],
)
def test_what_the_reader_does_not_know_is_refused_by_name(tmp_path, content, named):
    path = tmp_path / "own.launch.xml"
    path.write_text(f"<launch>{content.format(path=path)}</launch>")
    with pytest.raises(Refusal, match=named):
        read_launch(str(path), {})


@pytest.mark.parametrize("arguments", [{"fleat": "a.yaml"}, {"params": "missing.yaml"}, {"namespace": "two words"}])
def test_a_mistaken_argument_is_refused_before_any_node_starts(arguments):
    with pytest.raises(Refusal, match=r"fleat|missing\.yaml|two words"):
        read_launch("studio.launch.xml", arguments)


def test_a_crash_is_restarted_but_a_bad_configuration_ends_the_launch(tmp_path):
    second_time = (
        f"import os, sys; p = {str(tmp_path / 'ran')!r}; sys.exit(78 if os.path.exists(p) else os.mkdir(p) or 1)"
    )
    processes = [python("flaky", second_time, respawn_delay=0.0), python("steady", "import signal; signal.pause()")]
    lines = []
    with launched(processes, lines.append) as graph:
        assert graph.ended.wait(STARTUP)
    assert (graph.failed, lines) == ("flaky", ["[launch] flaky ended with status 1: restarting it"])
    assert all(child.returncode is not None for child in graph.running.values())


@pytest.mark.parametrize(
    ("program", "parameter", "said"),
    [
        ("classifier", "method:=guess", "one of 'svm'"),
        ("classifier", "model:=absent.json", "absent"),
        ("together simulator classifier", "classifier:method:=guess", "classifier's parameter method"),
        ("together classifier actuator_driver", "method:=svm", "cannot run classifier actuator_driver"),
        ("together classifier classifier", "method:=svm", "once each"),
        ("together", "method:=svm", "no node"),
        ("scanner", "sensors:=[front] -p front.pose:=[1500.0,0.0,1000.0,0.0,0.0,0.0]", "in metres and radians"),
        ("scanner", "sensors:=[front] -p front.pose:=[1.5,0.0,1.0,-90.0,0.0,90.0]", "in metres and radians"),
    ],
)
def test_a_bad_parameter_is_one_line_that_names_it(program, parameter, said):
    name, *nodes = program.split()
    command = [sys.executable, folders()[1] / name, *nodes, "--ros-args", "-p", *parameter.split()]
    node = subprocess.run(command, capture_output=True, text=True, timeout=STARTUP)
    assert (node.returncode, node.stderr.count("\n")) == (os.EX_CONFIG, 1) and said in node.stderr


def test_a_parameter_file_that_ros_cannot_parse_is_named_by_a_shared_process(tmp_path):
    (params := tmp_path / "params.yaml").write_text("/**/studio:\n  ros__parameters:\n")
    command = [sys.executable, folders()[1] / "together", "classifier", "--ros-args", "--params-file", params]
    node = subprocess.run(command, capture_output=True, text=True, timeout=STARTUP)
    assert node.returncode == os.EX_CONFIG and "params.yaml" in node.stderr and "Traceback" not in node.stderr


def test_a_second_studio_in_one_namespace_is_refused_and_the_first_works_on(studio, tmp_path):
    lines, arguments = [], {"namespace": studio.namespace, "data_folder": str(tmp_path)}
    with launched(read_launch("studio.launch.xml", arguments), lines.append) as second:
        assert second.ended.wait(STARTUP)
    assert second.failed and all("is running already" in line for line in lines)
    assert studio.fit(typed=[Value(name="stature", value=1.7)]).done


def launcher(tmp_path):
    """`ros2 launch` where it is installed, with this checkout as the package; otherwise ours."""
    if not shutil.which("ros2"):
        return [sys.executable, "-m", "bodyform", "launch"], os.environ
    (tmp_path / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (tmp_path / "share/ament_index/resource_index/packages/bodyform").touch()
    (tmp_path / "lib").mkdir()
    for name, folder in zip(("share", "lib"), folders(), strict=True):
        (tmp_path / name / "bodyform").symlink_to(folder)
    prefixes = f"{tmp_path}:{os.environ.get('AMENT_PREFIX_PATH', sys.prefix)}"
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return ["ros2", "launch", "bodyform"], os.environ | {
        "AMENT_PREFIX_PATH": prefixes,
        "PATH": path,
        "PYTHONUNBUFFERED": "1",
    }


def test_ctrl_c_ends_every_process_quietly(tmp_path):
    command, environment = launcher(tmp_path)
    command += ["studio.launch.xml", f"data_folder:={tmp_path}", f"namespace:=launch_{os.getpid()}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as launch:
        watchdog = threading.Timer(STARTUP, os.killpg, [launch.pid, signal.SIGKILL])
        watchdog.start()
        assert any("Ready for a scan" in line for line in launch.stdout)
        nodes = psutil.Process(launch.pid).children()
        os.killpg(launch.pid, signal.SIGINT)
        rest = launch.stdout.read()
        watchdog.cancel()
    assert (launch.returncode, len(nodes)) == (0, len(PROCESSES))
    assert "Traceback" not in rest and "ERROR" not in rest
    assert not any(node.is_running() for node in nodes)


def test_the_nodes_end_when_the_launcher_is_killed(tmp_path):
    command = [sys.executable, "-m", "bodyform", "launch", "studio.launch.xml", f"data_folder:={tmp_path}"]
    with subprocess.Popen([*command, f"namespace:=killed_{os.getpid()}"], stdout=subprocess.PIPE, text=True) as launch:
        assert any("Ready for a scan" in line for line in launch.stdout)
        nodes = [os.pidfd_open(node.pid) for node in psutil.Process(launch.pid).children()]
        launch.kill()
    assert [bool(select.select([node], [], [], STARTUP)[0]) for node in nodes] == [True] * len(PROCESSES)


STUCK = """
import ctypes, rclpy.node
from bodyform_nodes.running import run

class Stuck(rclpy.node.Node):
    def destroy_node(self):
        ctypes.PyDLL(None).sleep(1000)  # which keeps the GIL

run(lambda: print(flush=True) or Stuck("stuck"))
"""


def test_a_node_ends_though_the_middleware_hangs_as_it_is_destroyed():
    with subprocess.Popen([sys.executable, "-c", STUCK], stdout=subprocess.PIPE) as node:
        try:
            node.stdout.readline()
            node.terminate()
            assert node.wait(STARTUP) == -signal.SIGALRM
        finally:
            node.kill()


NEIGHBOURS = """
import rclpy.node
from bodyform_nodes.running import run

def ticking(name, tick):
    node = rclpy.node.Node(name)
    node.create_timer(0.01, tick)
    return node

faults = []

def fail():
    faults.append(1)
    raise ValueError("its own fault")

def outlive():
    if len(faults) >= 2:
        raise SystemExit(42)

run(lambda: ticking("faulty", fail), lambda: ticking("neighbour", outlive))
"""


def test_a_fault_in_one_node_is_logged_and_ends_no_other_in_its_process():
    ended = subprocess.run([sys.executable, "-c", NEIGHBOURS], capture_output=True, text=True, timeout=STARTUP)
    assert ended.returncode == 42
    assert "[faulty]" in ended.stderr and "its own fault" in ended.stderr


def test_a_node_ends_whichever_of_its_threads_receives_the_signal(start_nodes):
    """Ctrl-C and the launcher's own signal come together, and the kernel then picks any thread."""
    nodes = start_nodes({"classifier": {}})
    assert nodes.call(ListParameters, "classifier/list_parameters")
    child = nodes.graph.running["classifier"]
    os.kill(max(thread.id for thread in psutil.Process(child.pid).threads()), signal.SIGINT)
    assert child.wait(STARTUP) == 0


def test_a_program_that_hangs_as_it_leaves_the_graph_has_printed_its_result_and_is_ended():
    program = """
import rclpy, time
from bodyform_nodes import client, client_context
client_context.LONGEST_LEAVE, rclpy.Context.try_shutdown = 0.1, lambda _: time.sleep(600)
with client.connect() as first, client.connect("other") as second:
    print(first.node.context is second.node.context)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=STARTUP)
    assert (ended.stdout, ended.returncode) == ("True\n", -signal.SIGALRM)
