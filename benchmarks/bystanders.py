"""Kill a busy publisher again and again, and check that the nodes to which it was writing still hear others.

python benchmarks/bystanders.py [--kills 200]
To try shared memory, name a copy of config/fastdds.xml without its locator list in FASTRTPS_DEFAULT_PROFILES_FILE.
"""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack

from std_msgs.msg import String
from watched import scratch_folder

from bodyform_nodes import qos
from bodyform_nodes.client import connect

NAMESPACE, BYSTANDERS, STALL, PATIENCE = "bystanders", 3, 0.7, 30


def victim(client):
    noise = client.node.create_publisher(String, "noise", qos.EVENTS)
    client.wait(lambda: noise.get_subscription_count() >= BYSTANDERS)
    print(flush=True)
    while True:
        noise.publish(String())


def bystander(client):
    node = client.node
    answers, chatter = (node.create_publisher(String, topic, qos.EVENTS) for topic in ("answer", "chatter"))
    node.create_subscription(String, "call", answers.publish, qos.EVENTS)
    node.create_subscription(String, "noise", lambda _: None, 1, raw=True)
    node.create_subscription(String, "chatter", lambda _: None, qos.EVENTS)
    node.create_timer(0.03, lambda: chatter.publish(String()))
    client.wait(lambda: False)


def start(role, stack):
    child = stack.enter_context(subprocess.Popen([sys.executable, __file__, "--role", role], stdout=subprocess.PIPE))
    stack.callback(child.kill)
    return child


def kill_victims(client, kills):
    calls, answers = client.node.create_publisher(String, "call", qos.EVENTS), client.listen(String, "answer")
    stalls = 0
    with ExitStack() as bystanders:
        for _ in range(BYSTANDERS):
            start("bystander", bystanders)
        client.wait(lambda: calls.get_subscription_count() == BYSTANDERS)
        for kill in range(1, kills + 1):
            with ExitStack() as doomed:
                start("victim", doomed).stdout.readline()
                time.sleep(0.05)
            answers.clear()
            began = time.monotonic()
            calls.publish(String())
            if not client.wait(lambda: len(answers) == BYSTANDERS, PATIENCE):
                return f"A bystander is deaf after kill {kill}. {stalls} kills before it stalled one."
            stalls += time.monotonic() - began > STALL
    print(f"Every bystander still hears after {kills} kills, of which {stalls} stalled one.")
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--role", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.role:
        with connect(NAMESPACE) as client:
            {"victim": victim, "bystander": bystander}[args.role](client)
    with scratch_folder(), connect(NAMESPACE) as client:
        sys.exit(kill_victims(client, args.kills))
