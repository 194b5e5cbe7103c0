"""Words that only make the checker more careful, and so need no sentence to be understood."""

import re

from derivations.checking.prose.lexicon import pattern

_SENTENCE_START = re.compile(r"(?<=[.!?。])\s+(?=\S+\s+\S+\s+\S)")


def may_set_a_case(prose: str) -> bool:
    """Whether the last sentence before a formula may narrow it to a special case. A "Then" alone is no sentence."""
    return bool(pattern("special_case").search(_SENTENCE_START.split(prose)[-1]))


def ends_with_a_name(prose: str) -> bool:
    """Whether words stand for the left side of the formula after them, as in "the variance $= 5$"."""
    words = re.sub(r"\\[A-Za-z]+|\\.|[$*_{}~]", " ", prose).split()
    words = words[:-1] if words and pattern("copula").fullmatch(words[-1]) else words
    return bool(words) and words[-1][-1] not in ",.;，。" and not pattern("connective").fullmatch(words[-1].rstrip(":"))
