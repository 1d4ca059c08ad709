"""What the encoder sees of a word: hashed spelling features, and word pieces."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from zlib import crc32

from ..trees.escapes import unescape

# The first features identify the word, and are dropped at times in training.
N_IDENTITY_FEATURES = 2
N_FEATURES = 9
NO_PIECE = 0
WORD_START = "▁"  # in SentencePiece
# A table of pieces holds int8. This keeps about four standard deviations of its widest dimension.
PIECE_SCALE = 1 / 16
MAX_CHARACTERS = 40
_REMEMBERED = 1 << 16

_SAME_MARK = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’`´", "'"), **dict.fromkeys("‐‑−", "-")}
    | {"—": "--", "…": "..."}
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff")  # these do not show
)
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(r"(.)\1{2,}", re.DOTALL)


def clip(word: str) -> str:
    """Both ends of a very long word, so that its cost is bounded."""
    half = MAX_CHARACTERS // 2
    return word if len(word) <= MAX_CHARACTERS else word[:half] + word[-half:]


class _Descriptions(dict):
    def __init__(self, describe: Callable[[str], bytes]) -> None:
        self._describe = describe

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _REMEMBERED:
            self.clear()
        found = self._describe(clip(word))
        if len(word) <= MAX_CHARACTERS:
            self[word] = found
        return found


def remembered(describe: Callable[[str], bytes]) -> Callable[[str], bytes]:
    """It is given clipped words. One that has been met costs no call of Python."""
    return _Descriptions(describe).__getitem__


def normalize(word: str) -> str:
    """One spelling for each kind of quote, dash, bracket and accent. Pass a clipped word."""
    word = unicodedata.normalize("NFC", word)
    if word.isalnum():
        return word
    return unescape(word).translate(_SAME_MARK).replace("''", '"') or word


class _Classes(dict):
    def __missing__(self, code: int) -> str:
        c = chr(code)
        self[code] = "X" if c.isupper() else "x" if c.islower() else "o" if c.isalpha() else c
        return self[code]


_CLASSES = _Classes()


def shape_of(word: str) -> str:
    return _shorten_runs(word.translate(_CLASSES))


@lru_cache(maxsize=1 << 12)
def _shorten_runs(shape: str) -> str:
    return _LONG_RUN.sub(r"\1\1\1", shape)


def spelling_hashes(word: str) -> tuple[int, ...]:
    cased = _DIGIT.sub("0", word)
    lower = cased.lower()
    features = (
        f"w{lower}",
        f"r{lower[::-1]}",  # a second row for the word, in case the first collides
        f"1{lower[-1:]}",
        f"2{lower[-2:]}",
        f"3{lower[-3:]}",
        f"4{lower[-4:]}",
        f"p{lower[:3]}",
        f"s{shape_of(cased)}",
        f"c{unicodedata.category(word[0])}{unicodedata.category(word[-1])}",
    )
    return tuple([crc32(feature.encode("utf-8", "replace")) for feature in features])


def edges_by(vocabulary: str) -> Callable[[str], tuple[int, int]]:
    """A word's first and last piece, in a vocabulary as `pretrained.load_pieces` gives it."""
    if not vocabulary:
        return lambda word: (NO_PIECE, NO_PIECE)
    if not vocabulary.startswith('{"'):
        index = {piece: i for i, piece in enumerate(vocabulary.split("\n"))}
        return lambda word: edge_pieces(word, index)
    split = piece_splitter(vocabulary)

    def edges(word: str) -> tuple[int, int]:
        first, *others = split(word) or [NO_PIECE]
        return first, others[-1] if others else NO_PIECE

    return edges


def piece_splitter(tokenizer_json: str) -> Callable[[str], list[int]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(tokenizer_json)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    bare = tokenizer.token_to_id(WORD_START)  # which says nothing by itself

    def split(word: str) -> list[int]:
        return [i for i in tokenizer.encode(word, add_special_tokens=False).ids if i != bare]

    return split


def edge_pieces(word: str, vocabulary: Mapping[str, int]) -> tuple[int, int]:
    """A word's first and last WordPiece in an uncased vocabulary; the last only if it differs."""
    text = word.lower()
    if not text.isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c)
        )
    if text in vocabulary:
        return vocabulary[text], NO_PIECE
    pieces = []
    for part in re.findall(r"[^\W_]+|\S", text):
        start = 0
        while start < len(part):
            prefix = "##" if start else ""
            end = len(part)
            while end > start + 1 and prefix + part[start:end] not in vocabulary:
                end -= 1
            pieces.append(vocabulary.get(prefix + part[start:end], NO_PIECE))
            start = end
    return (pieces[0] if pieces else NO_PIECE), (pieces[-1] if len(pieces) > 1 else NO_PIECE)
