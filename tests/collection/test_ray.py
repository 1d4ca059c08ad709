"""Ray runs only in a network namespace that holds nothing but loopback, under strace.

So these tests cannot see the route lookup that a cluster makes on a real network.
"""

import ipaddress
import json
import os
import re
import subprocess
import sys
import tempfile
import types
from importlib.machinery import ModuleSpec
from importlib.metadata import version
from pathlib import Path

import pytest
from support import ROOT, contents, needs

from spacy_delim.collection.ray_session import ray_session

SAMPLE = (ROOT / "assets" / "sample.txt").read_text().splitlines()
# When the script ends, so does every process in its PID namespace.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
STRACE = "strace -D -f -qq --seccomp-bpf -e signal=none -e trace=bind,connect,sendto -o calls"
SOCKET_CALL = re.compile(r'(\w+)\(\d+, .*?sin6?_port=htons\((\d+)\), .*?"([\da-f.:]+)"')
DNS_PORT = 53


@pytest.fixture
def isolated(cli, tmp_path, monkeypatch):
    """Run a shell script, and return the addresses that it bound and those that it turned to."""
    pytest.importorskip("ray")
    needs("unshare", "ip", "strace", "pkill")
    if not os.environ.get("CI") and subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs the right to make a network namespace")
    monkeypatch.chdir(tmp_path)
    Path("texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in SAMPLE * 10))
    assert cli("corpus", "texts.jsonl", "whole", "--shard-size", 1500)[0] == 0

    def run(script):
        with tempfile.TemporaryDirectory() as short:  # the path of a Unix socket must be short
            environment = {k: v for k, v in os.environ.items() if not k.startswith("RAY_")} | {
                "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                "HOME": str(tmp_path),
                "RAY_TMPDIR": short,
                "RAY_worker_niceness": "0",  # or other tests starve the workers
            }
            shell = ["bash", "-ec", f'ip link set lo up; {STRACE} bash -exc "$0"; true', script]
            subprocess.run([*UNSHARE, *shell], env=environment, check=True, timeout=900)
        bound, contacted = set(), set()
        for call, port, host in SOCKET_CALL.findall(Path("calls").read_text()):
            address = ipaddress.ip_address(host.removeprefix("::ffff:"))
            assert int(port) != DNS_PORT
            (bound if call == "bind" else contacted).add((address, int(port)))
        return bound, contacted

    return run


def beyond_loopback(places):
    return {(str(address), port) for address, port in places if not address.is_loopback}


def test_local_ray_keeps_to_loopback(isolated, tmp_path):
    bound, contacted = isolated(
        "spacy-delim corpus texts.jsonl parsed --shard-size 1500 --ray local --workers 1"
    )
    assert contents(tmp_path / "parsed") == contents(tmp_path / "whole")
    assert bound and contacted
    assert beyond_loopback(bound | contacted) == set()


def test_ray_is_told_to_pack_nothing_under_uv_run(monkeypatch):
    ray, seen = types.ModuleType("ray"), {}
    ray.__spec__, ray.shutdown = ModuleSpec("ray", None), lambda: None
    ray.init = lambda *args, **options: seen.update(os.environ)
    monkeypatch.setitem(sys.modules, "ray", ray)
    with ray_session("a stand-in", None):
        assert seen["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] == "0"


def test_the_documented_cluster_sends_nothing_out_and_survives_a_killed_worker(isolated, tmp_path):
    page = (ROOT / "docs" / "collections.md").read_text()
    head, node, command = re.findall(r"```shell\n(.*?)\n```", page, re.DOTALL)
    small = "--num-cpus 1 --object-store-memory 100000000"
    command = command.replace("texts", "texts.jsonl --shard-size 1500")
    _, contacted = isolated(f"""
        HEAD=127.0.0.2 NODE=127.0.0.3
        {head} {small}
        {node} {small}
        if RAY_AUTH_TOKEN=wrong {command} 2> refusal; then exit 1; fi
        {command} &
        until test -e parsed/000002.jsonl && pkill -9 -n -f '^ray::process_shard'; do
            kill -0 $!; sleep 0.05
        done
        wait $!
    """)
    assert contents(tmp_path / "parsed") == contents(tmp_path / "whole")
    # Ray 2.60 does not tell a wrong token from a cluster that is down.
    verb = "check" if version("ray").startswith("2.60.") else "wants"
    assert f"{verb} the cluster's token" in (tmp_path / "refusal").read_text()
    assert (ipaddress.ip_address("127.0.0.2"), 6379) in contacted
    assert beyond_loopback(contacted) == set()
