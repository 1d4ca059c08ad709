"""Making a bundle into a distribution that pip installs. Its folder is still a bundle."""

import json
import re
from importlib import metadata
from pathlib import Path

from ..errors import DelimError
from ..files import atomic_write
from ..ml import sudachi
from ..ml.boundaries import read_weights
from ..ml.bundled import (
    DESCRIPTION_FILE,
    ENTRY_POINTS,
    MODELS,
    TOKENS_FILE,
    TRACES_FILE,
    WEIGHTS_FILE,
    require_bundle,
)
from ..ml.companions import COMPANIONS, NOTICE, NOTICES
from ..ml.network import Network
from ..pipeline.loading import pipeline_config

_NAME = re.compile(r"[a-z]{2,3}_[a-z][a-z0-9_]*")
_CARD, _PROJECT = "README.md", "pyproject.toml"
_MODULE = '''"""A model for spacy-delim."""

from pathlib import Path

from spacy import util


def load(config=None, **settings):
    """For `spacy.load`."""
    folder = Path(__file__).parent
    filled = util.load_config(folder / "config.cfg", util.dict_to_dot(config or {}))
    meta = util.get_model_meta(folder)
    return util.load_model_from_config(filled, meta=meta, auto_fill=True, **settings)
'''
_SETTINGS = """[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
{project}

[project.entry-points.{group}]
{name} = "{name}"

[project.entry-points.spacy_models]
{name} = "{name}"

[tool.setuptools]
packages = ["{name}"]
package-dir = {{ {name} = "." }}
package-data = {{ {name} = {files} }}
"""


def write_distribution(bundle: str, folder: Path, version: str, licence: str | None) -> None:
    """The folder's name is the model's. A card, credits and licences that it holds are kept."""
    name, source = folder.resolve().name, require_bundle(bundle)
    if not _NAME.fullmatch(name) or (MODELS / name).exists():
        raise DelimError(f"{folder} names the model, so call it something new, like de_mine")
    network = Network.named(bundle).described()
    lang = network.conventions.lang
    description = f"A constituency parser for spaCy, for the language {lang!r}"
    requirements = [f"spacy-delim>={metadata.version('spacy-delim')}"]
    if TOKENS_FILE in network.files and read_weights(network.files[TOKENS_FILE], bundle)["sudachi"]:
        requirements += sudachi.REQUIREMENTS
    [spacy] = [r for r in metadata.requires("spacy-delim") or () if re.match("spacy[<>]", r)]
    meta = {"lang": lang, "name": name.removeprefix(f"{lang}_"), "version": version}
    meta |= {"description": description, "license": licence or "", "spacy_version": spacy[5:]}
    written = {
        "__init__.py": _MODULE,
        "config.cfg": pipeline_config(name, network.conventions).to_str() + "\n",
        "meta.json": json.dumps(meta, indent=2) + "\n",
    }
    is_ours = (folder / _PROJECT).exists() and ENTRY_POINTS.encode() in (
        folder / _PROJECT
    ).read_bytes()
    if not is_ours and any((folder / file).exists() for file in (*written, _PROJECT)):
        raise DelimError(f"{folder} holds another package; give a new folder")
    parts = (DESCRIPTION_FILE, WEIGHTS_FILE, TRACES_FILE, *COMPANIONS)
    kept = [file for file in (_CARD, *NOTICES) if (folder / file).exists()]
    taken = [file for file in parts if not (file in NOTICES and NOTICE in kept)]
    files = {file: (source / file).read_bytes() for file in taken if (source / file).exists()}
    files[_CARD] = f"# {name}\n\n{description}. Its data and scores belong here.\n".encode()
    held = sorted({*files, *kept, *written} - {"__init__.py"})
    project = {
        "name": name,
        "version": version,
        "description": description,
        "readme": _CARD,
        **({"license": licence} if licence else {}),
        "license-files": [file for file in held if file in NOTICES],
        "dependencies": requirements,
    }
    lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in project.items())
    written[_PROJECT] = _SETTINGS.format(
        project=lines, group=ENTRY_POINTS, name=name, files=json.dumps(held)
    )
    for file, data in (files | {file: text.encode() for file, text in written.items()}).items():
        if file not in kept:
            with atomic_write(folder / file, binary=True) as stream:
                stream.write(data)
    for file in set(parts) - set(held):  # of the model that this one replaces
        (folder / file).unlink(missing_ok=True)
