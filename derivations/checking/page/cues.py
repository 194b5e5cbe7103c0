"""The little that the checker notices in prose."""

import re

INDEPENDENCE = re.compile(
    r"(?<!not )(?<!linearly )ind[eé]p[ea]nd|\bi\.?i\.?d\b|random sample|unabhängig|独立|독립|независим", re.I
)
_SPECIAL_CASE = re.compile(
    r"\b(?:if|for|when(?:ever)?|where(?:as)?|under|with(?:out)?|in (?:a|an|the case)|case|assum\w+|suppos\w+|let|"
    r"tak(?:e|ing)|start\w*|shift\w*|drop\w*|ignor\w+|omit\w*|neglect\w*|up to|equal\w*|there|"
    r"wenn|falls|für|si|pour|para|если|для)\b|若|假设|如果|当|가정|경우|이면",
    re.I,
)
_CONNECTIVE = re.compile(
    r"so|and|or|then|thus|hence|therefore|now|also|again|which|this|that|it|gives?|gets?|yields?|becomes?|have|obtain|"
    r"find|to|i\.?e|"
    # Listed, since an ending tells nothing: "rating" and "supply" are names.
    r"(?:simplify|expand|rearrang|substitut|factor(?:i[sz])?|cancell?|collect|combin|multiply|divid|add|subtract|"
    r"summ|integrat|differentiat|evaluat|solv|rewrit|continu|giv|yield|leav)ing|"
    r"(?:final|similar|equivalent|consequent|alternative|explicit|numerical|simp|name|exact)ly",
    re.I,
)
_SENTENCE_START = re.compile(r"(?<=[.!?。])\s+(?=\S+\s+\S+\s+\S)")


def may_set_a_case(prose: str) -> bool:
    """Whether the last sentence before a formula may narrow it to a special case. A "Then" alone is no sentence."""
    return bool(_SPECIAL_CASE.search(_SENTENCE_START.split(prose)[-1]))


def ends_with_a_name(prose: str) -> bool:
    """Whether words stand for the left side of the formula after them, as in "the variance $= 5$"."""
    words = re.sub(r"\\[A-Za-z]+|\\.|[$*_{}~]", " ", prose).split()
    words = words[:-1] if words[-1:] in (["is"], ["was"]) else words
    return bool(words) and words[-1][-1] not in ",.;，。" and not _CONNECTIVE.fullmatch(words[-1].rstrip(":"))
