"""Two indices, labels as indices, restricted sums and marks of a new value, respelt for the reader."""

import re
from collections.abc import Collection, Iterable

_INDEX = "([ijklmn])"
_PAIR = rf"(?:_?{_INDEX}{_INDEX}(?![A-Za-z0-9])|_[{{(]{_INDEX} ?,? ?{_INDEX}[}})]|\[{_INDEX} ?(?:,|\]\[) ?{_INDEX}\])"
_LOWERED = str.maketrans("ᵢⱼₖₗₘₙ", "ijklmn")
_LOWERED_PAIR = re.compile("([ᵢⱼₖₗₘₙ]),?([ᵢⱼₖₗₘₙ])")
_RESTRICTED = re.compile(rf"(∑|\\sum) ?_[{{(] ?{_INDEX} ?(?::|\||\\colon|\\mid|,) ?(\w+_\{{?\2\}}? ?= ?\w)[}})]")
_AT_A_LABEL = re.compile(rf"(?<=[^\W\d_])(?<!_[a-z])\[([a-z]_{_INDEX})\]")
_NEW = re.compile(r"\^ ?(?:new\b|\{(?:new|\\\w+\{new\}|\(t ?\+ ?1\))\}|\(new\)|\(t ?\+ ?1\))")
_BARE_SUM = re.compile(r"(∑|\\sum(?![A-Za-z]))(?! ?[_ᵢⱼₖₗₘₙ]|\\limits)")
_PAIRED = re.compile(rf"_\{{{_INDEX},{_INDEX}\}}")


def with_plain_indices(text: str, tables: Iterable[str], free: Collection[str]) -> str:
    """``tables`` are patterns for the names with two indices, and ``free`` the names that are free in the key."""
    text = _AT_A_LABEL.sub(r"_{\1}", _RESTRICTED.sub(r"\1_\2 I(\3) ", text))
    for name in tables:
        text = _LOWERED_PAIR.sub(lambda pair: f"_{{{pair[1]},{pair[2]}}} ".translate(_LOWERED), _NEW.sub("", text))
        text = re.sub(rf"(?<![A-Za-z\\])({name}){_PAIR}", _with_comma, text)
    # A sum of r_nk without an index runs over the one that the answer does not depend on.
    summed = {index for pair in _PAIRED.findall(text) for index in pair} - set(free)
    return _BARE_SUM.sub(rf"\1_{summed.pop()} ", text) if len(summed) == 1 else text


def _with_comma(entry: re.Match[str]) -> str:
    name, first, second = filter(None, entry.groups())
    return f"{name}_{{{first},{second}}} "
