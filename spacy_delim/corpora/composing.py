"""New passages made from known sentences, typed and laid out in the many ways that people do."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .augment import EMOJI
from .passages import Passage
from .texts import HEADING, ITEM, WRAPPED, Document

_PLAIN_END = re.compile(
    r"(?:[a-z]{4}\.|[a-z]{2}[!?]|[a-z]{4}[.!?][\"”](?= [\"“])) +(?=[\"“]?[A-Z])"
)
_NOT_AN_END = re.compile(r"\b(Messrs|approx|Calif|Corp|Prof|Capt|Dept|Mass|Figs|Bros|Assn)\. $")
# In raw text, a word after any of these may or may not start a sentence.
_UNSURE = re.compile(r"(?:(?<!\.)[.!?]|[^\x00-\u2bff])[\"'”’)\]]* *(?=[^\sa-z,;.!?])")
_UNSURE_IN_CHAT = re.compile(r"(?:(?<!\.)[.!?]|[^\x00-\u2bff])[\"'”’)\]]* *(?=[^\s,;.!?])")
_END_IN_CHAT = re.compile(r"(?:[a-z]{4} ?\.|[a-z]{2} ?[!?]+) +(?=[A-Za-z])")
_FINAL_STOP = re.compile(r"(?<=\w)[.!?]$")
_PERSON = r"\b([A-Z][a-z]{2,} [A-Z][a-z]{2,})(?=(?:, \w+)? (?:said|says|wrote|told|who)\b)"
_NUMBERS = ("Phone", "Phone:", "Tel.", "Fax", "Fax:", "Office:")
_SMILEYS = ":) :) :-) ;) :( :D =) <3 lol".split()
_BULLETS = ["- ", "- ", "* ", "• ", "– ", "{}. ", "{}. ", "{}) ", "({}) ", "", "", ""]
# Phrases whose stop may stand in the middle of a sentence, or be its last.
_ABBREVIATED = [
    *(f"at {{n}} {time}" for time in ("a.m.", "p.m.", "P.M.", "pm.")),
    *(
        f"for {{n}} {unit}."
        for unit in "lb lbs oz ft in min mins hrs sec yrs mi sq tsp tbsp".split()
    ),
    *(f"on {day}." for day in "Mon Tue Tues Wed Thu Thurs Fri Sat Sun".split()),
    *(f"in {month}." for month in "Jan Feb Aug Sept Oct Nov Dec".split()),
    *(f"with {{name}} {kind}." for kind in "Inc Corp Ltd Co Jr Sr Bros".split()),
    *("on {name} St.", "on {name} Ave.", "by {name} et al.", "in {n} B.C.", "in D.C.", ", etc."),
]
_IN_PLACES = [
    f"{word} the {place}"
    for word in ("in", "to", "from")
    for place in ("U.S.", "U.S.", "U.K.", "U.S.A.", "E.U.", "U.N.")
]
_TITLES = "Mr Mrs Ms Dr Dr Prof Rev Gen Sgt Capt Col Lt Cpl Sen St".split()
# And those whose stop never is.
_INTRODUCING = [
    *(f"with {title}. {{name}}" for title in _TITLES),
    *(f"in {part}. {{n}}" for part in "No Fig Vol Ch Sec Art Eq Apt Ref p pp".split()),
    *(f"on {month}. {{n}}" for month in "Jan Feb Oct Dec".split()),
    *("of {name} et al. (19{n}{n})", "from {name} et al. [{n}]", "by J. {name}", "vs. {name}"),
    *("in {name} v. {body}", "by {name} M. {body}", "by {name} F. {body}", "in the U. S. {body}"),
    *(
        "(e.g. {name})",
        "(cf. {name})",
        "for approx. {n} days",
        *(f"{place} {{body}}" for place in _IN_PLACES[::2]),
        "in Suite No. {n}",
    ),
]
_SPEECH_VERBS = "asked said cried shouted whispered replied called demanded yelled wondered".split()
_OPENERS = tuple(
    f"{word} " for word in "The This These It We They My Our He She You If There".split()
)
_GREETINGS = [
    "Dear {},",
    "Hi {},",
    "Hello {},",
    "{},",
    "{},",
    "{}:",
    "{} -",
    "Hi,",
    "Hello,",
    "Dear all,",
]
_FAREWELLS = "Regards Thanks Sincerely Best Cheers Love Yours".split()
_FAREWELLS += [
    "Best regards",
    "Kind regards",
    "Warm regards",
    "Best wishes",
    "Thank you",
    "Take care",
]

_BLANKS = "[Teacher] [Name] [NAME] [School] [City] [Student] [Friend] <name> @PERSON1 XXX".split()
_HABITS = [
    (r"(?<=, )[a-z]", lambda m: m[0].upper()),
    (r"(?<=, )[a-z]", lambda m: m[0].upper()),
    (r"(?<=[a-z] )[a-z](?=[a-z]{2})", lambda m: random.choice([m[0], m[0], m[0].upper()])),
    (r"(?<=[a-z]{3})(?=[,.!?](?: |$))", " "),
    (r"(?<=[a-z],) ", ""),
    (r", ", "，"),
    (r"\bI\b", "i"),
    (r"^(?:He|She|It|They|This)\b|(?<=[a-z] )[A-Z][a-z]+", lambda _: random.choice(_BLANKS)),
]


class Unit(NamedTuple):
    """One sentence, or from raw text perhaps several."""

    text: str
    unsure: re.Pattern[str] | None = None
    kind: str = ""


def units_of_passage(passage: Passage) -> list[Unit]:
    texts = (" ".join(passage.text[start:end].split()) for start, end in passage.sentences)
    return [Unit(text, _UNSURE if _PLAIN_END.search(text) else None) for text in texts]


def units_of_document(document: Document, is_chat: bool) -> list[Unit]:
    """Cut only where there is no doubt."""
    units, unsure = [], _UNSURE_IN_CHAT if is_chat else _UNSURE
    for kind, text in document:
        if kind != WRAPPED:
            ends = [m.end() for m in (_END_IN_CHAT if is_chat else _PLAIN_END).finditer(text)]
            cuts = [0, *(i for i in ends if not _NOT_AN_END.search(text, max(i - 9, 0), i))]
            parts = (text[a:b].strip() for a, b in zip(cuts, [*cuts[1:], len(text)]))
            units += [
                Unit(part, unsure if unsure.search(part) else None, kind) for part in parts if part
            ]
    return units


def as_a_learner(units: Sequence[Unit]) -> list[Unit]:
    """Stray capitals, commas for stops, odd spaces, and names that a corpus has blanked out."""
    habits = [habit for habit in _HABITS if random.random() < 0.3]
    typed: list[Unit] = []
    for unit in units:
        text = unit.text
        for pattern, change in (habit for habit in habits if random.random() < 0.6):
            text = re.sub(pattern, change, text, count=2)  # type: ignore[call-overload]
        if typed and re.search(r"[a-z]{3}\.$", typed[-1].text) and random.random() < 0.1:
            last = typed.pop()
            text = f"{last.text[:-1]}, {random.choice([text[0], text[0].lower()])}{text[1:]}"
            unit = unit._replace(unsure=unit.unsure or last.unsure)
        typed.append(unit._replace(text=text))
    return typed


class Composer:
    def __init__(self, documents: Sequence[Sequence[Unit]]) -> None:
        units = [unit for document in documents for unit in document]
        self._headings = [u for u in units if u.kind == HEADING] + [
            Unit(u.text.rstrip("."), u.unsure) for u in units[::20] if 10 < len(u.text) < 45
        ]
        self._items = [u for u in units if u.kind == ITEM and len(u.text) < 40] + self._headings
        some = " ".join(u.text for u in units[::9])
        self._names = re.findall(r"(?<=[a-z] )[A-Z][a-z]{2,}", some)
        self._people = re.findall(_PERSON, " ".join(u.text for u in units)) or self._names
        self._plurals = re.findall(r"(?<= the )[a-z]{3,}[bcdeghklmnprtw]s\b", some)
        self._predicates = [u.text[4:] for u in units if u.text[:5] == "They " and not u.unsure]
        self._bodies = re.findall(r"(?<= the )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*", some)
        self._quotes = [u.text for u in units if re.fullmatch(r"[A-Z][\w ,']{3,50}[?!.]", u.text)]

    def passages(self, document: Sequence[Unit]) -> Iterator[Passage]:
        start = 0
        while start < len(document):
            size = random.choice([1, 2, 3, 4, 6, 9])
            yield self._passage(document[start : start + size])
            start += size

    def _passage(self, units: Sequence[Unit]) -> Passage:
        units = [self._vary(unit) for unit in units]
        first = units[0]
        if (
            random.random() < (0.3 if len(first.text) < 40 else 0.03)
            and re.search(r"\w\w\.$", first.text)
            and not first.unsure
        ):
            # The hard case: only a common noun shows that the abbreviation has ended a sentence.
            following = random.choice(self._plurals).title() + random.choice(self._predicates)
            units[:1] = Unit(self._with_abbreviation(first.text, True)), Unit(following)
        if random.random() < 0.12:
            units = as_a_learner(units)
        draw = random.random()
        if draw > 0.15 and random.random() < 0.07:  # these show by their case
            units[0] = units[0]._replace(text=self._opening() + units[0].text)
        parts = self._lay_out(units)
        case = str.lower if draw < 0.1 else str.upper if draw < 0.15 else str
        text, sentences, unsure = "", [], set()
        for unit, separator in parts:
            typed = case(unit.text) if len(case(unit.text)) == len(unit.text) else unit.text
            typed = typed[0].lower() + typed[1:] if draw > 0.95 else typed
            sentences.append((len(text), len(text) + len(typed)))
            if unit.unsure:
                unsure |= {len(text) + m.end() for m in unit.unsure.finditer(unit.text)}
            text += typed + separator
        unsure -= {start for start, _ in sentences}
        # Inside a line, a colon or a dash ends nothing but a greeting.
        unsure |= {a for a, _ in sentences[2:] if text.endswith((": ", "- ", "— "), 0, a)}
        # A boundary that neither a mark nor a capital shows could only be guessed.
        unsure |= {
            a
            for (_, end), (a, _) in pairwise(sentences)
            if re.fullmatch(r"[a-z] +[a-z]", text[end - 1 : a + 1]) and text[a : a + 4] != "http"
        }
        unsure |= {
            a for a, _ in sentences[1:] if text.endswith((".. ", ".."), 0, a) and text[a].islower()
        }
        width = random.choice([random.randint(15, 60), random.randint(60, 100), *[0] * 9])
        if not width and random.random() < 0.05:  # a line end in mid-sentence, for no reason
            spaces = (m.start() for m in re.finditer(r"(?<=[a-z,]) (?=[a-z])", text))
            inner = sorted({*spaces} - {start - 1 for start, _ in sentences})
            for i in random.sample(inner[:8], min(len(inner), 1)):
                text = f"{text[:i]}\n{text[i + 1 :]}"
        return Passage(_wrap(text, width) if width else text, sentences, frozenset(unsure))

    def _lay_out(self, units: list[Unit]) -> list[tuple[Unit, str]]:
        """Each unit with the whitespace that follows it."""
        separator = random.choice([" "] * 16 + ["  ", "\n", "\n", "", ""])
        parts, has_lines = [], random.random() < 0.6
        for unit in units:
            own = separator or (
                "" if _FINAL_STOP.search(unit.text) and random.random() < 0.5 else " "
            )
            parts.append((unit, "\n" if unit.kind in (HEADING, ITEM) and has_lines else own))
        if random.random() < 0.1:
            heading = random.choice(self._headings)
            text = random.choice([heading.text] * 3 + [heading.text.title(), heading.text.upper()])
            mark = random.choice(["", "", "", "# ", "# ", "## "])
            # Before a word that seldom has a capital, a heading shows even without its line end.
            shows = not mark and parts[0][0].text.startswith(_OPENERS) and random.random() < 0.6
            shows &= not text.isupper()  # as a speaker's name is
            parts.insert(0, (Unit(mark + text, heading.unsure), " " if shows else "\n"))
        if random.random() < 0.04:
            parts[-1:] = self._listed(parts[-1][0], units)
        elif random.random() < 0.12:
            parts = self._as_letter(parts)
        if random.random() < 0.1:  # such a line often loses its line ends when text is pasted
            place, separator = random.randint(0, len(parts)), random.choice("  \n")
            lines = [self._furniture() for _ in range(random.randint(1, 3))]
            parts[place:place] = [
                (Unit(line), separator) for own in lines for line in own.split("\n")
            ]
            if place and not parts[place - 1][1]:
                parts[place - 1] = (parts[place - 1][0], " ")
        return parts

    def _opening(self) -> str:
        """A dateline, a speaker or the mark of an item, which belongs to the sentence."""
        place, agency = random.choices(self._names, k=2)
        agency = random.choice([agency, agency[:3].upper()])
        date = random.choice(["", "", f", {random.choice(self._names)} {random.randint(1, 28)}"])
        dash = random.choice([" - ", " -- ", " — ", "—", " – "])
        speaker = random.choice(["", f"{random.choice(_TITLES)}. "]) + random.choice(self._people)
        letter = random.choice([*"abcdef12345", "i", "ii", "iv"])
        return random.choice(
            [f"{place.upper()}{date}{source}{dash}" for source in ("", *[f" ({agency})"] * 2)]
            + [f"{speaker}: ", f"{speaker.upper()}: ", *[f"{speaker.upper()} "] * 3]
            + [f"({letter}) ", f"({letter}) ", f"{letter}) ", f"{letter}. ", "P.S. "]
        )

    def _as_letter(self, body: list[tuple[Unit, str]]) -> list[tuple[Unit, str]]:
        greeting = random.choice(_GREETINGS).format(random.choice(self._people).split()[0])
        signature = random.choice([person := random.choice(self._people), person.split()[0]])
        separator = random.choice(" \n")
        opening = [(Unit(greeting), separator)] * body[0][0].text[0].isupper()
        farewell = random.choice(_FAREWELLS) + random.choice([",", ",", ",", "", "."])
        lines = random.choice([[farewell, signature]] * 3 + [[signature], [farewell]])
        closing = [(Unit(text), separator) for text in lines]
        return random.choice([opening + body, body + closing, opening + body + closing, closing])

    def _furniture(self) -> str:
        """A line or two that stand by themselves in an email or on a page."""
        first, last, site = random.choices(self._names, k=3)
        day, month, hour = (random.randint(1, 12) for _ in range(3))
        date, time = (
            f"{month:02}/{day:02}/{random.randint(1995, 2030)}",
            f"{hour:02}:{day * 5 - 1:02}",
        )
        phone = "-".join(str(random.randint(10**n, 10 ** (n + 1) - 1)) for n in (2, 2, 3))
        address = f"{first}.{last}@{site}.com".lower()
        return random.choice(
            [
                (person := random.choice(self._people)),
                f"{person}\n{date} {time} {random.choice('AP')}M",
                f"{person} {random.choice(self._bodies)} {random.choice(_NUMBERS)} {phone}",
                f"{date} {time} {random.choice('AP')}M",
                f"http://www.{site}.com/{first}/{last}.html".lower(),
                f"http://{site}.org".lower(),
                f'"{first} {last}" <{address}>',
                f"{random.choice(['Email', 'From', 'To'])}: {address}",
                random.choice("-_*=") * random.randint(8, 60),
                f"- {first}{last}.{random.choice(['pdf', 'doc', 'xls', 'jpg'])}",
            ]
        )

    def _name(self) -> str:
        """Any capitals, figures or address that may stand inside a sentence or at its end."""
        name, other = random.choices(self._names, k=2)
        code, number = name[: random.randint(2, 4)].upper(), random.choice([9, 99, 2030])
        return random.choice(
            [
                name,
                name,
                f"{name} {other}",
                f"{name} {other}",
                code,
                f"{code}{random.randint(1, 9)}",
            ]
            + [
                f"{name} {random.randint(1, number)}",
                f"www.{name}.com".lower(),
                f'"{name} {other}"',
            ]
        )

    def _listed(self, opening: Unit, units: list[Unit]) -> list[tuple[Unit, str]]:
        opening = random.choice([opening, random.choice(self._headings)])
        opening = opening._replace(
            text=opening.text.rstrip(".:") + random.choice(["", ":", ":"]) or ":"
        )
        pool, bullet = random.choice([self._items, self._items, units]), random.choice(_BULLETS)
        lower = bool(bullet) and random.choice([False, True])
        items = [random.choice(pool) for _ in range(random.randint(2, 5))]
        items = [u._replace(text=u.text.lower()) for u in items] if lower else items
        items = [u._replace(text=bullet.format(n) + u.text) for n, u in enumerate(items, 1)]
        if "{" in bullet and pool is self._items and random.random() < 0.3:  # within one sentence
            listed = ", ".join(u.text for u in items[:-1]) + f"{random.choice([',', ' and'])} "
            return [(Unit(f"{opening.text.rstrip(':')}: {listed}{items[-1].text}."), " ")]
        return [(unit, "\n") for unit in (opening, *items)]

    def _vary(self, unit: Unit) -> Unit:
        text, draw = unit.text, random.random()
        if not _FINAL_STOP.search(text):
            return unit
        if draw > 0.96 and text.count(" ") > 2 and not unit.unsure:
            text = self._with_abbreviation(text)
        elif draw < 0.012:
            quote, verb = random.choice(self._quotes), random.choice(_SPEECH_VERBS)
            speaker = random.choice([random.choice(self._names), "he", "she", "I", "the boy"])
            opening, closing = random.choice([('"', '"'), ("“", "”")])
            more = random.choice(
                ["", "", f" and {text[0].lower()}{text[1:-1]}" * (not unit.unsure)]
            )
            return Unit(f"{opening}{quote}{closing} {speaker} {verb}{more}.")
        elif draw < 0.025:
            text = text[:-1] + random.choice(["!", "!!", "!!!", "...", " .", "?!"])
        elif draw < 0.035 and not unit.unsure:  # a pause, which ends no sentence
            pause = random.choice(["... ", "... ", "...", ".. ", "..", ".... ", " ... ", "… "])
            text = re.sub(r", | (?=and |but |so )", pause, text, count=1)
        elif draw < 0.05:
            face = random.choice([random.choice(EMOJI), random.choice(_SMILEYS)])
            text = f"{random.choice([text, text, text[:-1]])} {face}"
        elif draw < 0.057:
            text += random.choice(["[{}]", "[{}]", " [{}]"]).format(random.randint(1, 30))
        elif draw < 0.066:
            text = random.choice(["**{}**", "*{}*", "_{}_", "({})", "({})", '"{}"']).format(text)
        elif draw < 0.085:
            text = text[:-1]
        elif draw < 0.15 and not unit.unsure:
            places = list(re.finditer(r"(?<=[\w-] )[a-z]{4,}\b|(?<=\w-)[a-z]{4,}\b", text))
            for place in random.sample(places, min(len(places), 1)):
                text = text[: place.start()] + self._name() + text[place.end() :]
        elif draw < 0.17 and not unit.unsure:
            text = re.sub(r"\b[a-z]{4,}\b", lambda m: random.choice([m[0], m[0].title()]), text)
        elif draw < 0.177 and not unit.unsure:  # a bracket in mid-sentence may hold several
            aside = (
                f"{random.choice(self._quotes)[:-1].lower()}. {random.choice(self._quotes)[:-1]}"
            )
            text = re.sub(r"(?<=[a-z]{3}) (?=[a-z]{2,4} )", lambda _: f" ({aside}) ", text, count=1)
        elif draw < 0.2:
            text = text[0].lower() + text[1:] if text[1].islower() else text
        return unit._replace(text=text)

    def _with_abbreviation(self, text: str, is_last: bool = False) -> str:
        kinds = [
            _ABBREVIATED,
            _IN_PLACES,
            *[_ABBREVIATED, _INTRODUCING, _INTRODUCING] * (not is_last),
        ]
        phrase = random.choice(kind := random.choice(kinds))
        is_last |= random.random() < (0.3 if kind is _INTRODUCING else 0.5)
        phrase = " " * (phrase[0] != ",") + phrase
        phrase = phrase.format(
            n=random.randint(1, 9),
            name=random.choice(self._names),
            body=random.choice(self._bodies),
        )
        places = [m.start() for m in re.finditer(r"(?<=[a-z]) (?=[a-z])", text)]
        if is_last or not places:
            return text[:-1] + phrase + "." * (not phrase.endswith("."))
        place = random.choice(places)
        return text[:place] + phrase + text[place:]


def _wrap(text: str, width: int) -> str:
    """Put line ends in the place of spaces, so that no offset moves."""
    return re.sub(rf"(?=.{{{width + 1}}})(.{{1,{width}}}) ", "\\1\n", text)
