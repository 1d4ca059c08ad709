"""Every name that spacy-delim registers with spaCy.

spaCy imports this for each pipeline of each program. It therefore stands outside the package, and
imports nothing from it until a name is used.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model


@Language.factory(
    "delimiter_parser",
    assigns=["doc._.trees", "doc.spans", "doc.sents", "token.is_sent_start", "token.tag"],
    default_config={
        "model": {"@architectures": "spacy-delim.Bundled.v1", "name": "en_fast"},
        "system": "delimiter",
        "beam_width": None,
        "overwrite_tags": False,
        "use_tags": False,
        "constraints": None,
        "line_ends": False,
        "explore": 0.0,
        "span_loss": 0.0,
        "soft_targets": 0.0,
        "vector_loss": 0.0,
        "scorer": {"@scorers": "spacy-delim.scorer.v1"},
    },
    default_score_weights={
        "const_f": 1.0,
        "const_p": 0.0,
        "const_r": 0.0,
        "const_tag_acc": 0.0,
        "const_function_f": None,
        "const_exact": None,
        "const_per_type": None,
        "const_function_per_type": None,
    },
)
def make_delimiter_parser(
    nlp: Language,
    name: str,
    model: Any,
    system: str,
    beam_width: int | None,
    overwrite_tags: bool,
    use_tags: bool,
    constraints: str | None,
    line_ends: bool,
    explore: float,
    span_loss: float,
    soft_targets: float,
    vector_loss: float,
    scorer: Callable | None,
) -> Any:
    from spacy_delim.pipeline.parser import make_parser

    return make_parser(
        nlp,
        name,
        model,
        system=system,
        beam_width=beam_width,
        overwrite_tags=overwrite_tags,
        use_tags=use_tags,
        constraints=constraints,
        line_ends=line_ends,
        explore=explore,
        span_loss=span_loss,
        soft_targets=soft_targets,
        vector_loss=vector_loss,
        scorer=scorer,
    )


@Language.factory(
    "delimiter_dependencies",
    requires=["doc._.trees"],
    assigns=["token.head", "token.dep", "token.pos", "token.morph", "token.tag"],
    default_score_weights={"dep_uas": None, "dep_las": None, "dep_las_per_type": None},
)
def make_delimiter_dependencies(nlp: Language, name: str) -> Any:
    from spacy_delim.pipeline.dependencies import DelimiterDependencies

    return DelimiterDependencies(name)


@registry.tokenizers("spacy-delim.Tokenizer.v1")
def make_tokenizer(habits: str | None = None) -> Callable:
    """The language's own, mended. With "auto", one config serves every `--nlp.lang`."""
    from spacy_delim.pipeline.tokenization import language_tokenizer

    return partial(language_tokenizer, habits=habits)


@registry.tokenizers("spacy-delim.Segmenter.v1")
def make_segmenter(model: str) -> Callable:
    """The tokenizer that a model has learnt from its treebank."""
    from spacy_delim.pipeline.segmenter import Segmenter

    return lambda nlp: Segmenter(nlp.vocab, model)


@registry.scorers("spacy-delim.scorer.v1")
def make_scorer(params: str | None = None, ignore_labels: list[str] | None = None) -> Callable:
    """Labelled brackets, under an EVALB parameter file (COLLINS.prm by default)."""
    from spacy_delim.pipeline.scoring import TreeScorer

    return TreeScorer(params, ignore_labels or [])


@registry.architectures("spacy-delim.Parser.v1")
def parser(tok2vec: Model, hidden_width: int = 192) -> Model:
    """A tagger and a move scorer over any `tok2vec` layer, with fresh weights."""
    from spacy_delim.ml.parser import build_parser

    return build_parser(tok2vec, hidden_width=hidden_width)


@registry.architectures("spacy-delim.WordBiLSTM.v1")
def word_bilstm(
    width: int = 192,
    hidden: int = 128,
    depth: int = 3,
    rows: int = 16384,
    pieces: str | None = None,
    piece_width: int = 256,
    context: Model | None = None,
    train_pieces: bool = False,
    hiding: float | None = None,
) -> Model:
    """A `tok2vec` layer: spelling features, pretrained `pieces` and `context`, under BiLSTMs."""
    settings = dict(locals())
    from spacy_delim.ml.encoder import build_encoder

    return build_encoder(**settings)


@registry.architectures("spacy-delim.PackedBert.v1")
def packed_bert(name: str, layers: int | None = None, frozen_layers: int = 0) -> Model:
    """A `tok2vec` layer: the first `layers` of a BERT or RoBERTa model, run without padding."""
    from spacy_delim.ml.transformer import build_transformer

    return build_transformer(name, layers=layers, frozen_layers=frozen_layers)


@registry.architectures("spacy-delim.Bundled.v1")
def bundled(name: str = "en_fast") -> Model:
    """A model that comes with the package, or the folder of a bundle or of a trained pipeline."""
    from spacy_delim.ml.bundled import build_bundled

    return build_bundled(name)


@registry.readers("spacy-delim.Corpus.v1")
def make_corpus(
    path: Path | None,
    gold_tokens: bool = True,
    split_sentences: bool = False,
    shares: dict | None = None,
    limit: int = 0,
    shuffle: bool = False,
    augmenter: Callable | None = None,
    unannotated: dict | None = None,
) -> Callable:
    """`limit` is for each file, and the keys of `shares` and `unannotated` are files' stems."""
    from spacy_delim.training.corpus import TreeCorpus

    return TreeCorpus(
        path,
        gold_tokens,
        split_sentences,
        shares or {},
        limit,
        shuffle,
        augmenter,
        unannotated or {},
    )


@registry.readers("spacy-delim.labels.v1")
def read_labels(path: Path | None, functions: bool = True) -> dict | None:
    """All labels of a corpus. When it streams a corpus, spaCy shows `initialize` 100 examples."""
    from spacy_delim.training import corpus

    if not path or not Path(path).exists():  # a trained pipeline may be initialized without it
        return None
    return corpus.read_labels(path) | ({} if functions else {"functions": [], "traces": {}})


@registry.augmenters("spacy-delim.english_text.v2")
def make_deriving_augmenter(level: float = 1.0) -> Callable:
    from spacy_delim.corpora.augment import augment_and_derive

    return partial(augment_and_derive, level=level)


@registry.batchers("spacy-delim.batch_by_length.v1")
def make_batcher(size: int | Iterable[float], buffer: int = 2000) -> Callable:
    from spacy_delim.training.corpus import batch_by_length

    return partial(batch_by_length, size=size, buffer=buffer)


@registry.callbacks("spacy-delim.fade.v1")
def make_fade(
    total_steps: int, share: float = 0.7, span_loss: float = 0.05, vector_loss: float = 0.0
) -> Callable:
    """For `before_update`: take two weights to these values, over a share of the steps."""
    from spacy_delim.training.fading import fade

    ends = {"span_loss": span_loss, "vector_loss": vector_loss}
    return partial(fade, steps=max(1, total_steps * share), ends=ends)


@registry.callbacks("spacy-delim.rehearse.v1")
def make_rehearse(path: Path | None, weight: float = 1.0) -> Callable:
    """For `before_update`: hold a bundled model to its opinions on general text."""
    from spacy_delim.training.rehearsal import Rehearse

    return Rehearse(path, weight)


@registry.optimizers("spacy-delim.optimizer.v1")
def make_optimizer(
    learn_rate: float,
    total_steps: int | str,
    warmup_steps: int = 100,
    transformer_scale: float = 0.1,
    muon: bool = True,
    weight_decay: float = 0.01,
    use_averages: bool = False,
    grad_clip: float = 1.0,
    encoder_scale: float = 1.0,
    pull: float = 0.0,
    transformer_muon: bool = False,
    falling: float = 0.75,
) -> Any:
    settings = dict(locals())
    from spacy_delim.extras import require

    require("torch", "train", "training")
    from spacy_delim.training.optimizer import ParserOptimizer, learning_rates, refuse_schedules

    refuse_schedules(settings)
    return ParserOptimizer(
        learning_rates(learn_rate, warmup_steps, total_steps, falling),
        transformer_scale=transformer_scale,
        encoder_scale=encoder_scale,
        muon=muon,
        transformer_muon=transformer_muon,
        decay=weight_decay,
        averages=use_averages,
        clip=grad_clip,
        pull=pull,
    )
