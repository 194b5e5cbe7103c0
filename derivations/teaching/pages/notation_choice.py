"""Reads a lecturer's choice of notation, such as ``size=n, index=i, log=ln``."""

import re

from derivations.errors import InputError
from derivations.phrases import words
from derivations.phrases.lettering import USUAL, Lettering
from derivations.teaching.pages.arguments import one_of

_CHOICES = {
    "size": {"N": "N", "n": "n"},
    "index": {"n": "n", "i": "i"},
    "log": {"log": "log", "ln": "ln"},
    "data": {
        r"\mathcal{D}": "Dcal",
        "D": "D",
        "X": "X",
        "Y": "Y",
        **{rf"\mathbf{{{letter}}}": f"{letter}bold" for letter in "xyXY"},
    },
}
_PAIR = re.compile(r"(\w+) *[=:] *\$?(\\\w+ *\{\w\}|[^\s,;${}]+)\$?")


def lettering_in(text: str) -> Lettering:
    chosen = {}
    for key, value in _PAIR.findall(text):
        choices = _CHOICES[one_of(list(_CHOICES), key.lower(), "key")]
        value = re.sub(r"\\(?:boldsymbol|bm)", r"\\mathbf", value.replace(" ", ""))
        if value not in choices:
            raise InputError(words("argument_error.notation_choice", name=key, choices=", ".join(choices), value=value))
        chosen[key.lower()] = choices[value]
    if rest := _PAIR.sub("", text).strip(" \n,;{}"):
        raise InputError(words("argument_error.no_setting", text=rest))
    size = chosen.get("size", USUAL.size)
    index = chosen.get("index", "i" if size == "n" else USUAL.counter)
    if size == index:
        raise InputError(words("argument_error.notation_clash"))
    return Lettering(size, index, chosen.get("data", USUAL.data), chosen.get("log", USUAL.log))
