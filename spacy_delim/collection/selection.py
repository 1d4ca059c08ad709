"""What of an essay is studied: its running prose, if that is in the model's language."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ..english.complexity import count_words
from ..inputs.blocks import ASIDE
from ..inputs.essays import Essay, Sentence


@dataclass
class Selection:
    note: Callable[[str], None]
    all_text: bool = False
    any_language: bool = False
    _file: str = ""
    _left_out: Counter[str] = field(default_factory=Counter)  # of that file: words, by block

    def of(self, essay: Essay, *, strict: bool = True) -> Essay:
        """Its faults show once its sentences have run out. Unless `strict`, they are only told."""
        return replace(essay, sentences=self._sentences(essay, strict))

    def _sentences(self, essay: Essay, strict: bool) -> Iterator[Sentence]:
        if essay.file != self._file:
            self.report()
            self._file = essay.file
        languages: Counter[str | None] = Counter()
        is_aside = False
        for sentence in essay.sentences:
            if sentence.tree is None:
                yield sentence
            elif sentence.block in ASIDE and not self.all_text:
                self._left_out[sentence.block] += count_words(sentence.tree, "tokens")
                is_aside = True
            else:
                languages[sentence.foreign] += 1
                yield sentence
        [(foreign, _)] = languages.most_common(1) or [(None, 0)]
        if foreign and not self.any_language:
            fault = essay.fault(f"it seems to be {foreign}" + "; --any-language takes it" * strict)
        elif is_aside and not languages:
            fault = essay.fault("it has no running prose; --all-text takes the rest in")
        else:
            return
        if strict:
            raise fault
        self.note(str(fault))

    def report(self) -> None:
        """Tell what has been left out of the latest file."""
        if self._left_out:
            parts = ", ".join(f"{n:,} in {ASIDE[block]}" for block, n in self._left_out.items())
            self.note(f"{self._file}: words left out: {parts}; --all-text takes them in")
        self._left_out.clear()
