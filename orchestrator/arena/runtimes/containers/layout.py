"""What compose.yaml and a run's own containers have in common: labels, ports, secrets and confinement."""

import hashlib
import os
from pathlib import Path
from typing import Any

import arena_gateway
from arena_worker.container.fingerprint import tree_digest

RECIPES = Path(__file__).with_name("recipes")

ROLE = "wirearena.role"  # redis, gateway or worker
FRAMEWORK = "wirearena.framework"
OWNER = "wirearena.owner"  # HOST:PID:NONCE of the run that started it, on all that is not Compose's
PROJECT = "com.docker.compose.project"

GATEWAY_PORT = 8000
REDIS_PORT = 6379
CONTROL_KEYS = Path("/keys/control")
REBUILD = "Rebuild it with `docker compose up --build --detach`, or pass --runtime local."

CONFINED: dict[str, Any] = {
    "read_only": True,
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges:true"],
    "init": True,
    "pids_limit": 512,
}
# Some frameworks unpack native code into their HOME, which is under /tmp.
SCRATCH = "exec,size=512m,mode=1777"
WORKER_MEMORY = "2g"
# A closed connection holds its port for a minute. Linux reuses such ports only on loopback unless told to,
# so a quick worker would run out of them here, and never locally.
REUSE_PORTS = {"net.ipv4.tcp_tw_reuse": "1"}
# Older engines pass an internal network's lookups on to the host's resolver.
NO_RESOLVER = ["127.0.0.1"]
# Without this the host has an address on the internal network, at which workers reach its servers.
NO_HOST_ADDRESS = {"com.docker.network.bridge.inhibit_ipv4": "true"}
# Set in a worker on the internal network. Routes cannot tell: older engines list a dead default one.
SEALED = "WIREARENA_SEALED"
# The host's proxy settings reach a gateway under names of ours, so that one which is not set does not erase
# that of Docker's own configuration. HTTP_PROXY is left out: it would catch what goes to a loopback relay.
PROXY_VARIABLES = {"https_proxy": "WIREARENA_HTTPS_PROXY", "no_proxy": "WIREARENA_NO_PROXY"}
# Its script writes the secrets as root, and then becomes nobody.
REDIS_CAPABILITIES = ["SETUID", "SETGID", "KILL"]


def proxy_settings() -> dict[str, str]:
    """For a gateway's container."""
    return {
        ours: os.environ.get(name) or os.environ.get(name.upper(), "")
        for name, ours in PROXY_VARIABLES.items()
    }


def gateway_fingerprint() -> str:
    lock = (RECIPES / "requirements.lock").read_bytes()
    return tree_digest(Path(arena_gateway.__file__).parent) + hashlib.sha256(lock).hexdigest()[:16]
