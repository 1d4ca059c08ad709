"""The registered `delimiter_parser` factory. spaCy imports this for every pipeline."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..ml import architectures  # noqa: F401


@registry.scorers("spacy-delim.scorer.v1")
def make_scorer(params: str | None = None, ignore_labels: list[str] | None = None) -> Callable:
    """Labelled brackets, under an EVALB parameter file (COLLINS.prm by default)."""
    from .scoring import TreeScorer

    return TreeScorer(params, ignore_labels or [])


@Language.factory(
    "delimiter_parser",
    assigns=["doc._.trees", "doc.spans", "doc.sents", "token.is_sent_start", "token.tag"],
    default_config={
        "model": {"@architectures": "spacy-delim.Bundled.v1", "name": "en_fast"},
        "system": "delimiter",
        "beam_width": None,
        "overwrite_tags": False,
        "explore": 0.0,
        "span_loss": 0.0,
        "scorer": {"@scorers": "spacy-delim.scorer.v1"},
    },
    default_score_weights={
        "const_f": 1.0,
        "const_p": 0.0,
        "const_r": 0.0,
        "const_tag_acc": 0.0,
        "const_exact": None,
        "const_per_type": None,
    },
)
def make_delimiter_parser(
    nlp: Language,
    name: str,
    model: Model,
    system: str,
    beam_width: int | None,
    overwrite_tags: bool,
    explore: float,
    span_loss: float,
    scorer: Callable | None,
) -> Any:
    from .extensions import warn_of_taken_names
    from .parser import DelimiterParser

    warn_of_taken_names()
    return DelimiterParser(
        nlp.vocab,
        model,
        name,
        system=system,
        beam_width=beam_width,
        overwrite_tags=overwrite_tags,
        explore=explore,
        span_loss=span_loss,
        scorer=scorer,
    )
