"""How people type English, where spaCy's rules do not foresee it."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

# A keyboard for Chinese or Japanese has these. Each mark has its space built in.
_WIDE = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
_WIDE |= dict(zip("。｡、【】〔〕《》「」『』", '..,[][]""""""'))
_PLAIN = str.maketrans(_WIDE | dict.fromkeys("´ʼ", "'"))
_UNUSUAL = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_APOSTROPHE = re.compile(r"[`‘](?<=\w.)(?=(?i:s|t|d|m|re|ve|ll|all|clock)\b)")

# Words that often open a sentence, and that seldom end the name of a site, a file or a method.
_OPENERS = """
    a about after also although an and as at because before but each even finally first for he her
    his how however i if in it its many maybe most my now on one our people she since so some
    sometimes that the their then there these they this those today we what when where which while
    who why you your
""".split()
_END = r"(?:['’]\w+)?[^\w\s/(@]*(?!\S)"  # of a word, and of all that touches it
_RUN_TOGETHER = """
    do+not does+not did+not is+not are+not was+not were+not has+not have+not had+not could+not
    should+not would+not will+not must+not wan+na out+ta a+lot
""".split()
# A space is missing at each edge of the group. Each opens with a mark, which `re` finds quickly.
_GLUED = [
    rf"(\.)(?<=[A-Za-z][a-z]\.)(?=(?:{'|'.join(_OPENERS)}){_END})",  # dogs.they
    rf"(\.)(?<=\w \.)(?=(?!Net\b)[A-Z][a-z]|(?i:{'|'.join(_OPENERS)})\b)",  # big .It
    rf"([!?](?<=[^\W\d_].)[!?]*)(?=[A-Za-z]+{_END})",  # open?We
    r"(,)(?=\S)(?:(?<=[^\W\d],)(?=[\w$“]|\"\w)|(?<=\d,)(?=[^\W\d]))",  # 2019,we
    r"(---?)(?<=[^\W\d]--)(?=\d)",  # jobs--1.6
    r"(;)(?<=\w\w;)(?=[^\W\d_]{2})",
    r"([(\[{])(?<=[\w.,!?;:%)\]\"”’].)(?=[\"“$]?\w)",  # committee(five, flood.[3]
    r"([)\]}])(?<=[\w.!?%\"”].)(?=[\w(\[]|[-–/,.:;][^\W\d])",  # (five)rejected
    r"['’](?i:d|ll|m|re|s|ve|all|t)()(?=['’](?i:d|ll|re|ve)\b)",  # shouldn't've
    # "id" is a noun, unless a verb follows it.
    r" [Ii]()d (?:like|love|rather|prefer|be|have|say|go|never|recommend)\b",
]
_GAPS = list(map(re.compile, _GLUED))
_WIDE_MARK = re.compile(
    r"([，。｡、！？；：（）【】〔〕《》「」『』][，。！？]*)(?!(?<=\d[，：])\d)"
)
_ADDRESS = re.compile(r"\S*(?:://|www\.|\w@\w|&#?\w+;)\S*")
_MAX_ADDRESS = 200  # characters on each side of a gap in which one is looked for
# The treebanks leave these joined to their words.
_PREFIXES = "e|anti|co|counter|de|ex|inter|mid|multi|neo|non|post|pre|pro|re|semi|sub|un|vice|x"
_WHOLE = (
    r"(?:[A-Za-z]+\d[A-Za-z\d]*"  # a code, such as B204K, and no number with its unit
    rf"|(?i:{_PREFIXES})-[A-Za-z]+"
    r"|(?:1-)?(?:\d{3}-)?\d{3}-\d{4}(?<!00)|\d{5}-\d{4}"  # a telephone's number or a postcode
    r"|['’]\d0s)$"
)
_ABBREVIATIONS = """
    Mr. Mrs. Ms. Dr. Prof. Gen. Col. Capt. Lt. Sgt. Cpl. Pvt. Maj. Gov. Sen. Rep. Rev. Hon. Jr. Sr.
    St. Mt. Ave. Blvd. Dept. Govt. Inc. Corp. Ltd. Co. Bros. Approx.
""".split()


def plain(text: str) -> str:
    if not text.isascii() and _UNUSUAL.search(text):
        text = text.translate(_PLAIN)
    return _APOSTROPHE.sub("'", text)


def gaps(typed: str, text: str) -> Iterator[int]:
    """Where a space is missing. `text` is the plain spelling."""
    spaced = f" {text}"
    for i in (i - 1 for gap in _GAPS for found in gap.finditer(spaced) for i in found.span(1)):
        if _is_inside(text, i):
            before, after = text[max(i - _MAX_ADDRESS, 0) : i], text[i : i + _MAX_ADDRESS]
            if not _ADDRESS.match(before.rsplit(None, 1)[-1] + after.split(None, 1)[0]):
                yield i
    if typed != text:
        wide = (i for found in _WIDE_MARK.finditer(typed) for i in found.span(1))
        yield from (i for i in wide if _is_inside(text, i))


def _is_inside(text: str, i: int) -> bool:
    return 0 < i < len(text) and not (text[i - 1].isspace() or text[i].isspace())


def mend(tokenizer: Any) -> None:
    from spacy.attrs import ORTH

    # A face that may be a number or a bracket, as in "(8)" and "(see below):", seldom is one.
    faces = re.compile(r"8-?[)D]|[()\[\]]-?[:;=8]|[:=]-?\d|=[(\[\]]|:\(?[)\]](?<!:\))")
    rules = {
        text: tokens
        for text, tokens in tokenizer.rules.items()
        if text.lower() not in ("id", "wed") and not faces.fullmatch(text)
    }
    for first, second in (pair.split("+") for pair in _RUN_TOGETHER):
        for case in (str, str.title):
            rules[case(first) + second] = [{ORTH: case(first)}, {ORTH: second}]
    for text, tokens in list(rules.items()):
        if re.fullmatch(r"[a-z]+['’][a-z]+", text):  # DON'T
            rules[text.upper()] = [{**token, ORTH: token[ORTH].upper()} for token in tokens]
    for word in (case(word) for word in _ABBREVIATIONS for case in (str, str.upper)):
        rules.setdefault(word, [{ORTH: word}])
    rules |= {word: [{ORTH: word}] for word in ("mr.", "mrs.", "dr.", "approx.", "etc.", "b/c")}
    for mark in "'’":
        rules |= {mark + clitic: [{ORTH: mark + clitic}] for clitic in ("ve", "m")}
    tokenizer.rules = rules
    prefixes, suffixes = tokenizer.prefix_search.__self__, tokenizer.suffix_search.__self__
    runs = "|".join(f"[{marks}]{{2,}}" for marks in ("!?", *"`*=_$<>"))
    clitics = r"(?<=[A-Za-z])['’](?:d|ll|re|ve)"  # John'll
    tokenizer.prefix_search = re.compile(f"^(?:{runs})|{prefixes.pattern}").search
    tokenizer.suffix_search = re.compile(f"(?:{runs}|{clitics})$|{suffixes.pattern}").search
    tokenizer.token_match = re.compile(_WHOLE).match


def run_ons(words: Sequence[str], gaps: Sequence[str]) -> list[int]:
    """Where a tokenizer has cut "dogs.they", it has already found a sentence's end."""
    return [
        i
        for i in compress(range(2, len(words)), map(".".__eq__, words[1:]))
        if not gaps[i] + gaps[i - 1] and words[i] in _OPENERS and words[i - 2].isalpha()
    ]
