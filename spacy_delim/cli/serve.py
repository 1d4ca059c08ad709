import argparse
import socket
import webbrowser

from ..errors import DelimError
from ..extras import require
from .console import add_model, tell

_PORT = 8642


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"default: {_PORT}, or else any that is free"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    add_model(parser)


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(0)
        raise DelimError(f"cannot listen on port {port}: {error}") from None


def run(args: argparse.Namespace) -> None:
    for module in ("starlette", "uvicorn"):
        require(module, "serve", "the local page")
    import uvicorn

    from ..app.server import Page, make_app

    listener, page = _listen(args.port), Page(args.model, args.beam_width)
    page.warm_up()
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    tell(f"The page is at {address} Press Ctrl-C here to close it.")
    if not args.no_browser:
        webbrowser.open(address)
    config = uvicorn.Config(make_app(page), log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])
