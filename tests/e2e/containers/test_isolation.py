"""What code inside a worker can and cannot do."""

import json
import socket

import pytest

pytestmark = pytest.mark.docker

CONNECT = """
import socket, sys
try:
    socket.create_connection((sys.argv[1], int(sys.argv[2])), 1)
    print("reached")
except OSError:
    print("unreachable")
"""
CONTROL = """
import http.client
for method, path in [("GET", "/healthz"), ("POST", "/control/trials")]:
    connection = http.client.HTTPConnection("gateway:8000")
    connection.request(method, path, headers={"authorization": "Bearer " + open("/keys/redis").read()})
    print(connection.getresponse().status)
"""
REDIS = """
import redis, sys
from arena_worker.container.main import redis_url
for url, command in [(redis_url(), line) for line in sys.argv[1:]] + [("redis://redis", "PING")]:
    try:
        redis.Redis.from_url(url, protocol=2).execute_command(*command.split())
        print("allowed")
    except (redis.exceptions.NoPermissionError, redis.AuthenticationError):
        print("refused")
"""


def output(container, *command):
    return container.exec_run([*map(str, command)]).output.decode().strip()


@pytest.fixture
def worker(stack):
    return stack.container("smolagents_code")


def test_a_server_on_the_host_is_unreachable(stack, worker):
    def host_address(network):
        found = stack.docker.networks.get(f"{stack.folder.name}_{network}")
        return found.attrs["IPAM"]["Config"][0]["Gateway"]

    with socket.create_server(("0.0.0.0", 0)) as server:
        port = server.getsockname()[1]
        gateway = stack.container("gateway")
        assert output(gateway, "python3", "-c", CONNECT, host_address("outside"), port) == "reached"
        for network in ("outside", "workers"):
            assert output(worker, "python3", "-c", CONNECT, host_address(network), port) == "unreachable"


def test_the_control_api_refuses(worker):
    assert output(worker, "python3", "-c", CONTROL).split() == ["200", "401"]


def test_its_redis_user_reaches_only_its_own_jobs(worker):
    commands = {
        "DEL wirearena:smolagents_code:unused": "allowed",
        "DEL wirearena:smolagents:unused": "refused",
        "XREADGROUP GROUP workers test STREAMS wirearena:vanilla:jobs:unused >": "refused",
        "RPUSH wirearena:vanilla:replies:unused text": "refused",
        "KEYS *": "refused",
        "ACL LIST": "refused",
    }
    *answers, anonymous = output(worker, "/opt/supervisor/bin/python", "-c", REDIS, *commands).split()
    assert answers == list(commands.values())
    assert anonymous == "refused"


def test_it_is_confined_and_holds_no_other_secret(stack, worker):
    status = output(worker, "cat", "/proc/self/status")
    assert "Uid:\t65534" in status
    assert "CapBnd:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status
    assert "Read-only file system" in output(worker, "touch", "/var/tmp/file")
    assert worker.attrs["HostConfig"]["Memory"] == 2 * 2**30
    assert worker.attrs["HostConfig"]["PidsLimit"] == 512
    assert output(worker, "cat", "/proc/sys/net/ipv4/tcp_tw_reuse") == "1"
    assert output(worker, "find", "/keys", "-type", "f") == "/keys/redis"
    assert "canary-key" not in json.dumps(worker.attrs)


def test_ports_bind_to_loopback(stack, worker):
    for service in ("redis", "gateway"):
        bindings = [each for port in stack.container(service).ports.values() for each in port or []]
        assert [binding["HostIp"] for binding in bindings] == ["127.0.0.1"]
    assert not any(worker.ports.values())


def test_a_framework_sees_nothing_of_the_supervisor_or_the_build(worker):
    assert "No module named 'redis'" in output(worker, "/opt/framework/bin/python", "-c", "import redis")
    assert "No such file" in output(worker, "ls", "/build")
    assert "EXTRA_CA" not in json.dumps(worker.image.history())
