"""The optional dependencies."""

from importlib.util import find_spec

from .errors import DelimError


def require(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise DelimError(
            f"{purpose} needs {module}. In the spacy-delim source folder, run\n"
            f'    pip install ".[{extra}]"'
        )
