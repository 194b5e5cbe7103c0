"""An answer in words, put into symbols: ``The MLE is 4 out of 11.`` becomes ``The MLE = 4/11``."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial

from derivations.exams.marking.words import numerals
from derivations.phrases import words
from derivations.phrases.glossary import glossed
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.syntax.spelling import folded

_NUMBER = r"[-+]?(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)%?"
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord(dash): ord("-") for dash in "−–—"}
_DECORATION = re.compile(
    r"\$|\\[()\[\]]|\\(?:left|right|displaystyle)(?![A-Za-z])|\\[,;:! ]|\*\*(?=Answer)|(?<=:)\*\*|[\u200b-\u200d\ufeff]"
)
_HEDGE = re.compile(
    r"\b(?:not|no|nor|maybe|either|perhaps|possibly|probably|actually|but|unless|wait|guess)\b|n't\b|\?(?<!^\?)", re.I
)
_REASON = re.compile(r"[,;.]? \(?(?:because|since|as there|using|by (?:the|[A-Z]))\b.*", re.DOTALL)
_ANOTHER_ANSWER = re.compile(r"\b(?:or|so|thus|hence|therefore|answer|estimate|MLE|MAP)\b", re.IGNORECASE)
_OUT_OF = r"([0-9]+) (?:heads |successes |ones |times )?(?:out of|in|of) ([0-9]+)(?: (?:tosses|flips|trials|throws))?"
_DIGITS = r"(?:[0-9]|two|three|four) ?(?:d\.? ?p|s\.? ?f|sig\w*\.? ?(?:fig|dig)\w*|decimals?(?: places)?)\.?"

_rule = partial(re.compile, flags=re.IGNORECASE)
_REWORDINGS = (
    (_rule(r"^(?:(?:so|thus|hence|therefore)\b|∴),? ?"), ""),
    (_rule(r"\bit['’]s\b"), "it is"),
    (_rule(rf",? \(?(?:rounded(?: to {_DIGITS})?|(?:correct )?(?:to )?{_DIGITS})\)?|\(approx\w*\.?\)"), ""),
    (_rule(r"(?<!\\)\b(?:about|approximately|approx|roughly|around)\b\.?"), "≈"),
    (_rule(r"\b(?:(?:is )?equal to|equals|which is|that is,|i\.e\.,?|comes (?:out )?to)(?!\w)"), "="),
    (_rule(r", ?(?=[=≈]|or\b)"), " "),
    (_rule(r"(?<=[0-9]) ?per ?cent\b"), "%"),
    (_rule(r"(?<=[0-9]) (?:[a-z]{3,}s )?per [a-z]+$"), ""),
    (_rule(rf"(?<=[0-9]) \({_OUT_OF}\)"), r" = \1/\2"),
    (_rule(rf"(?<![0-9.,/]){_OUT_OF}(?![0-9/]|[.,][0-9])"), r"\1/\2"),
    (_rule(r"(?<=[0-9)]) (?:over|divided by) | ?÷ ?"), "/"),
    (_rule(r"([0-9]/[0-9]+) \([=≈]? ?([0-9]*[.,][0-9]+ ?%?)\)"), r"\1 = \2"),
    (_rule(r"([0-9][.,][0-9]+%?) \(=? ?([0-9]+/[0-9]+)\)"), r"\1 = \2"),
    (_rule(r"\bnormally distributed\b"), "normal"),
    # normal with mean 12 and variance 0.8
    (_rule(r"(?: distribution| distributed)?,? with (?:parameters? )?(.+)"), r"(\1)"),
    (_rule(rf"^({'|'.join(name for name in FAMILY_NAMES if name[3:])})(?: distribution)?, (.+)"), r"\1(\2)"),
    (_rule(r"(?<=\)) distribution$"), ""),
    *((_rule(rf"(^|[=≈:] ?| is ){word}$"), rf"\g<1>{digits}") for word, digits in numerals("cardinal").items()),
)
_BELOW, _ABOVE = r" ?(?:<=?|≤|\\leq?\b|\\lt\b) ?", r" ?(?:>=?|≥|\\geq?\b|\\gt\b) ?"
_END, _NAME = r"([^<>≤≥=:;]+?)", r"([^<>≤≥=0-9]+?)"
_BEFORE = r"^(.*[=≈:] ?|.* is |)"
_INTERVALS = (
    (_rule(r"\bPr?[(\[](.+?)(?:\|.*)?[)\]] ?[=≈] ?(?:0?[.,]95|95 ?%)$"), r"\1"),
    (_rule(rf"{_BEFORE}{_END}{_BELOW}{_NAME}{_BELOW}{_END}$"), r"\1\3 = (\2; \4)"),
    (_rule(rf"{_BEFORE}{_END}{_ABOVE}{_NAME}{_ABOVE}{_END}$"), r"\1\3 = (\4; \2)"),
    (_rule(rf"{_BEFORE}{_END} ?(?:±|\\pm\b|\+/?-|plus or minus) ?{_END}$"), r"\1(\2 - (\3); \2 + (\3))"),
    (_rule(rf"(?:\b(?:lies|runs|goes) )?\b(?:between|from) {_END} (?:and|to) {_END}$"), r"= (\1; \2)"),
    (_rule(rf"{_BEFORE}([(\[]?)({_NUMBER}) ?(?:-|~|\.\.+|to) ?({_NUMBER})[)\]]?$"), r"\1(\3; \4)"),
    (_rule(r"(?:∈|\\in\b|\b(?:lies )?in\b) ?(?=[(\[])"), "= "),
)
_CASES = re.compile(r"((?:(?! if | when )[^<>])*?(?:=| is) ?|)([^=]+? (?:if|when|for) [^=]*[<>≤≥=].*)")
_OTHERWISE = re.compile(r"^(?:else|otherwise),? | otherwise$")
_NEW_ROW = r" \\ "
_IN_ONE_DIMENSION = {"MultivariateNormal": "Normal", "MultivariateT": "StudentT"}
_FAMILIES = {name.casefold(): family.name for name, family in FAMILY_NAMES.items()}


class DoubtError(Exception):
    """An answer that scores nothing, but that a person should look at. The message says why."""


def tidied(cell: str) -> str:
    """Without what Excel or LaTeX puts around an answer, and with its words in English."""
    text = glossed(unicodedata.normalize("NFC", cell).translate(_NARROW)).replace("\\\\", r"\cr ")
    text = re.sub(r"[^\S\n]+", " ", _DECORATION.sub(" ", text).replace(r"\{", "(").replace(r"\}", ")"))
    text = re.sub(r"\\begin\{d?cases\}.*?\\end\{d?cases\}", r"(\g<0>)", text, flags=re.DOTALL)
    return text.replace(r"\cr", "\\\\").lstrip("'=≈~ \n").rstrip(".…,; \n")


def without_reason(text: str, names: Iterable[str]) -> str:
    """The answer without a ``because ...``. It must commit itself, though a name such as "not spam" may occur."""
    plain = text
    for name in filter(_HEDGE.search, names):
        plain = re.sub(re.escape(name), "", plain, flags=re.IGNORECASE)
    reason = _REASON.search(text)
    if _HEDGE.search(plain) or (reason and _ANOTHER_ANSWER.search(reason[0])):
        raise DoubtError(words("doubt.indefinite"))
    return text[: reason.start()] if reason else text


def in_symbols(text: str, is_interval: bool, is_formula: bool) -> str:
    text = _as_cases(text) if is_formula else text
    for pattern, replacement in (*_REWORDINGS, *(_INTERVALS if is_interval else ())):
        text = pattern.sub(replacement, text)
    if re.search(r"±|\\pm\b|\+/?-(?= )|\+/-", text):
        raise DoubtError(words("doubt.indefinite"))
    return text.lstrip("=≈ ").strip()


def _as_cases(text: str) -> str:
    """``u if u > 0, else 0`` in the LaTeX for cases, with brackets that keep it in one piece."""
    if not (found := _CASES.fullmatch(text)) or "cases" in text:
        return text
    rows = []
    for case in re.split(r"[,;] (?:and )?(?![^()]*\))| (?=else\b)", found[2]):
        value, *condition = re.split(r" (?:if|when|for) ", _OTHERWISE.sub("", case))
        rows.append(
            f"{value} & " + (condition[0].replace(" and ", r" \text{ and } ") if condition else r"\text{otherwise}")
        )
        if len(condition) + bool(_OTHERWISE.search(case)) != 1:
            raise DoubtError(words("doubt.indefinite"))
    return rf"{found[1]}(\begin{{cases}} {_NEW_ROW.join(rows)} \end{{cases}})"


def is_called(family: str, name: str) -> bool:
    """Whether a student may give the family this name. A vector's distribution is "normal" too."""
    return _family_called(name) in (family, _IN_ONE_DIMENSION.get(family, family))


def _family_called(name: str) -> str | None:
    """``InverseGamma`` for "inverse gamma" or "IG"."""
    return _FAMILIES.get(re.sub(r"[ -]", "", folded(name)))
