"""The library's messages in the page's terms. It has controls where the commands have options."""

import re

_ON_THE_PAGE = {
    r"name one with --text-field": "name one under “Column”",
    r"--all-text(?= takes)": "“Headings, tables and code”",
    r"--any-language(?= takes)": "“Any language”",
    r"give --input trees or text": "say which it is under “Read as”",
    r"give --input text": "choose “plain text” under “Read as”",
    r"give its encoding with --encoding.*": "save it as UTF-8",
    r"write \.svg or \.pdf": "save it as SVG or PDF",
    r"write \.svg": "save it as SVG",
}


def for_page(message: object) -> str:
    text = str(message)
    for option, control in _ON_THE_PAGE.items():
        text = re.sub(option, control, text)
    return text
