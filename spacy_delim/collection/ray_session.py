"""Joining a Ray cluster, or starting a Ray that keeps to this machine."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from ..errors import DelimError
from ..extras import require

LOCAL = "local"
# Under `uv run`, Ray would pack the working folder, and have each worker install its packages.
_NO_TRAFFIC = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
# Ray reads this as it is imported, in each of its processes. It then binds loopback alone.
_ONE_MACHINE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Ray asks Google's metadata server about any TPU that it finds, so it must look for none.
_NO_ACCELERATORS = {"num_gpus": 0, "resources": {"TPU": 0}}


@contextmanager
def ray_session(address: str, workers: int | None) -> Iterator[Any]:
    """Yield the `ray` module, connected."""
    with ExitStack() as stack:
        environment = _NO_TRAFFIC | (_ONE_MACHINE if address == LOCAL else {})
        stack.enter_context(patch.dict(os.environ, environment))
        require("ray", "ray", "--ray")
        import ray

        options: dict[str, Any] = {}
        if address == LOCAL:
            options = {"num_cpus": workers, "include_dashboard": False, **_NO_ACCELERATORS}
            _keep_local(stack)
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level="ERROR", log_to_driver=False, **options)
        except ray.exceptions.AuthenticationError:
            raise DelimError(
                f"Ray at {address} wants the cluster's token: copy ~/.ray/auth_token from its "
                "head, or set RAY_AUTH_TOKEN"
            ) from None
        except (ConnectionError, ValueError, RuntimeError) as error:
            hint = "" if address == LOCAL else ". If it runs, check the cluster's token"
            raise DelimError(f"cannot reach Ray at {address}: {error}{hint}") from None
        yield ray


def _keep_local(stack: ExitStack) -> None:
    """Leave out the API server, which asks the cloud metadata addresses who it is.

    No option stops that, and tasks do not need the server.
    """
    try:
        stack.enter_context(patch("ray._private.node.Node.start_api_server", return_value=None))
        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    except AttributeError:
        raise DelimError(
            "this release of Ray cannot be kept to one machine; use --workers without --ray"
        ) from None
