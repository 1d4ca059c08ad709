"""The errors that a user's input can cause. Commands print these without a traceback."""


class DelimError(ValueError):
    """A fault in what the user supplied, with a message that says how to mend it."""


class InputError(DelimError):
    """A file that cannot be read, with the place and the cause."""

    def __init__(self, source: str, line: int | None, cause: str) -> None:
        super().__init__(source, line, cause)
        self.source = source
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"


class CutShortError(InputError):
    """A fault that costs the rest of a file, and not just one essay of it."""

    ENDING = "; nothing more of the file is read"

    def __str__(self) -> str:
        return super().__str__() + self.ENDING


class EncodingError(InputError):
    """Bytes that are no text in any encoding that is read unasked."""


class OwnOutputError(InputError):
    """A table or page that a command wrote, and that holds no essays."""


class DivergedError(DelimError):
    """A loss or gradient that is no finite number."""

    def __str__(self) -> str:
        return f"training has diverged: {self.args[0]}. A lower learning rate usually helps."


class LabelSchemeError(DelimError):
    """Trees whose labels are not those that a job needs."""


class NonConstituentError(DelimError):
    """The span is not a node of its sentence's tree."""


class NotParsedError(DelimError):
    """The Doc has no trees, or has changed since it got them."""


class PatternError(DelimError):
    """A pattern that is malformed or unsupported, with the column, from 1."""

    def __init__(self, pattern: str, offset: int, cause: str) -> None:
        super().__init__(pattern, offset, cause)
        self.column = offset + 1

    def __str__(self) -> str:
        pattern, offset, cause = self.args
        first = max(offset - 60, 0)
        shown = "".join(c if c.isprintable() else " " for c in pattern[first : offset + 30])
        return (
            f"column {self.column} of the pattern: {cause}\n  {shown}\n  {' ' * (offset - first)}^"
        )
