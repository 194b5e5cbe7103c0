r"""The words of a label, however it is spelt: ``\hat\theta_{ML}`` and ``θ̂ (maximum likelihood)`` say the same."""

import re
import unicodedata

from derivations.terms.symbols import GREEK

# Words that name no quantity, and so change nothing about the one that is named.
FILLERS = frozenset(
    re.findall(
        r"\w+",
        """a an the my our its it i we this that there is are be would get got obtain gives follows have think
        find found so thus hence then therefore of for with given at about answer ans result solution value
        final estimate estimated estimator est hat sample parameter parameters
        exact exactly numerically 답 정답 答 答案""",
    )
)
_SPELLINGS = {
    "mle": r"max(?:imum|\.)?[ -]likelihood|m\.l\.e\.?|ml|최대우도|最大似然(?:估计)?",
    "map": r"maximum a[ -]posteriori|mode|most (?:probable|likely)",
    "evidence": r"marginal (?:likelihood|probability)",
    "weight": r"weight (?:of|on) the prior mean",
    "xbar": r"(?:sample|empirical) (?:mean|average)|[xy][-_ ]?bar|bar ?[{(]?[xy]",
    "mean": r"expect(?:ation|ed)|average|avg|평균|均值",
    "var": r"variance|분산|方差",
    "se": r"(?:standard|std\.?) err(?:or)?|s\.e\.?|stderr",
    "sd": r"(?:standard|std?\.?) ?dev(?:iation)?|s\.d\.?|std|표준편차|标准差",
    "precision": r"prec",
    "p": r"pr|prob|probability|chance|proportion|density|f",
    "posterior": r"post",
    "predictive": r"pred|prediction",
    "interval": r"ci|cri",
    "lower": r"low|lo|left|min",
    "upper": r"high|hi|right|max",
    "component": r"comp",
    "data": r"d",
    "lambda": r"lam|lamda|lambd",
    "squared": r"sq",
    "heads": r"head|success|successes",
    "tails": r"tail|failure|failures",
    "new": r"next|tilde|future",
}
_SPELLING = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{word}>{others})" for word, others in _SPELLINGS.items()) + ")(?![a-z])"
)
_LETTERS = {ord(letter): f" {name} " for name, letter in GREEK.items()} | {ord("ϑ"): " theta ", ord("µ"): " mu "}
_SCRIPTS = {ord("₀") + digit: f"_{digit}" for digit in range(10)} | {ord("²"): "^2", ord("ₙ"): "_n"}
_MARKUP = re.compile(
    r"\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol|mid|rm|wide(?=hat|tilde)|var(?=theta|phi))|\\"
)
# θ*, a', a_N and x_{N+1}
_ORNAMENT = re.compile(r"(?<=[a-z]) ?(?:\^ ?\{?(?:\*|star|ast)\}?|\*(?= *(?:$|[=|)]))|_\{?n(?: ?\+ ?1)?\b\}?)")
_NEW_OBSERVATION = re.compile(r"(?<=\()[xX]_\{?[0-9]+\}?(?= ?=)")  # of p(x_12 = 1 | D)
_SQUARE = re.compile(r"(?:\^|\*\*) ?(?:2|\{2\})(?![0-9.])")
_WORD = re.compile(r"[0-9]*\.[0-9]+|[0-9]+|[^\W\d_]+|[-+*/^<>≤≥≠!√·×¬]")


def words_of(label: str) -> list[str]:
    """Its words, numbers and operators, each in one spelling. Brackets, accents and punctuation are dropped."""
    text = _NEW_OBSERVATION.sub("x", re.sub(r"(?<=_[0-9])_(?=[0-9])", "", label.translate(_SCRIPTS)))
    text = unicodedata.normalize("NFKD", text).replace("\u0304", "bar ").replace(r"\overline", r"\bar")
    text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", text)).translate(_LETTERS).casefold()
    text = re.sub(r" +", " ", _MARKUP.sub(" ", re.sub(r"-?(?<!t)(?<!w)(hat)\b|(?<=[a-z]t)(hat)\b", " ", text)))
    text = _SQUARE.sub(" squared ", _ORNAMENT.sub(" ", re.sub(r"\b([ab]|mu|m|theta)n\b", r"\1", text)))
    return _WORD.findall(_SPELLING.sub(lambda found: f" {found.lastgroup} ", text))
