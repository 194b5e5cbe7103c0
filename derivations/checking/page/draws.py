"""Each way of saying how a variable is distributed, as the chain that would say it in a formula."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from derivations.checking.prose.distributions import Clause, family_named_by
from derivations.checking.prose.lexicon import pattern
from derivations.checking.prose.names import is_dots, plates_of
from derivations.checking.prose.sentences import Sentence
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.pages.page import Formula
from derivations.reading.syntax.chains import Chain, Side, split_chains
from derivations.reading.syntax.place import Span
from derivations.reading.syntax.tokens import Kind, Token
from derivations.terms.symbols import GREEK

_BARS = ("|", "∣")
_MOMENTS = {"mean": r"\E[{}] = {}", "var": r"\Var[{}] = {}", "sd": r"\Var[{}] = ({})^2"}


def with_plain_draws(chains: Sequence[Chain]) -> list[Chain]:
    """Commas split X_1, …, X_n ~ F and θ | x, y ~ F into several chains. They become X_i ~ F and p(θ | x, y) = F."""
    result: list[Chain] = []
    for chain in chains:
        if [sign.sign for sign in chain.signs] == ["~"]:
            chain = _with_all_conditions(result, chain)
            if any(is_dots(before.sides[0]) for before in result[-1:]):
                last, given = _divided(chain.sides[0].tokens)
                result.append(Chain(chain.lead, (replace(chain.sides[0], tokens=last),), ()))
                chain = _with_left(replace(chain, lead=()), (*last[:2], Token(Kind.NAME, "i", last[-1].span), *given))
            chain = _without_parameters(chain) or _as_density(chain)
        result.append(chain)
    return result


def chains_for(clause: Clause) -> Iterator[Chain]:
    """X_i ~ Poisson(λ) for "the X_i are Poisson with rate λ", and E[X_i] = μ for "with mean μ"."""
    assert clause.subject.formula is not None
    name = clause.subject.names[0]
    below = "i" if plates_of(name) == 1 else name.subscript
    variable = (f"\\{name.stem}" if name.stem in GREEK else name.stem) + (f"_{{{below}}}" if below else "")
    if plates_of(name) > 1:
        return
    if law := clause.distribution:
        formulas = [rf"{variable} \sim {law}"]
    elif clause.family is None or clause.family.name != "LogNormal":  # whose "mean" may be that of the logarithm
        formulas = [_MOMENTS[role].format(variable, value) for role, value in clause.values.items() if role in _MOMENTS]
    else:
        return
    chains = (split_chains(formula) for formula in formulas)
    yield from (_placed(found[0], clause.subject.formula.span) for found in chains if len(found) == 1)


def corrected(chain: Chain, laws: Mapping[str, str]) -> Chain:
    """A draw of one of these variables, from the distribution that is given for it in LaTeX. X is the variable x."""
    if [sign.sign for sign in chain.signs] != ["~"] or not (variate := chain.sides[0].tokens):
        return chain
    law = laws.get(variate[0].text) or laws.get(variate[0].text.swapcase())
    if law is None:
        return chain
    return replace(chain, sides=(chain.sides[0], *_placed(split_chains(law)[0], chain.sides[1].span).sides))


def named_result(density: Side, chain: Chain, formula: Formula, sentence: Sentence, text: str) -> Chain | None:
    """p(θ | x) = Beta(θ | a, b) for "which is a Beta(a, b)", just after a chain about that density."""
    label, given = _divided(density.tokens)
    named = [word for word in sentence.words if word.formula and family_named_by(word.formula.span.of(text))]
    if chain.signs or len(label) != 3 or not given or [word.formula for word in named] != [formula]:
        return None
    lead = text[max(sentence.span.start, formula.span.start - 100) : formula.span.start]
    is_about_another = any(pattern(other).search(lead) for other in ("prior", "likelihood"))
    if not sentence.is_affirmative or not pattern("named_result").search(lead) or is_about_another:
        return None
    law = chain.sides[0]
    opener = next((i for i, token in enumerate(law.tokens) if token.sign == "("), 0)
    if any(token.sign in (*_BARS, ";") for token in law.tokens):
        return None
    tokens = (*law.tokens[: opener + 1], label[2], given[0], *law.tokens[opener + 1 :])
    sign = Token(Kind.SIGN, "=", Span(law.span.start, law.span.start))
    return Chain((), (density, replace(law, tokens=tokens)), (sign,))


def _with_all_conditions(before: list[Chain], draw: Chain) -> Chain:
    """Takes the earlier parts of a left side that has a bar off the list."""
    start, later = len(before), draw
    while start and not before[start - 1].signs and [token.sign for token in later.lead] == [","]:
        start -= 1
        later = before[start]
        if any(token.sign in _BARS for token in later.sides[0].tokens):
            first, *others = (*before[start:], draw)
            del before[start:]
            tokens = (*first.sides[0].tokens, *(t for chain in others for t in (*chain.lead, *chain.sides[0].tokens)))
            left = Side(tokens, first.sides[0].span.through(draw.sides[0].span))
            return Chain(first.lead, (left, draw.sides[1]), draw.signs)
    return draw


def _without_parameters(draw: Chain) -> Chain | None:
    """y_i | λ ~ Poisson(λ) says no more than y_i ~ Poisson(λ)."""
    variate, given = _divided(draw.sides[0].tokens)
    names = {token.text for token in given if token.kind is Kind.NAME}
    is_entry = len(variate) == 3 and variate[1].sign == "_" and variate[2].text in ("i", "j", "n")
    is_idle = given and is_entry and variate[0].text not in GREEK and names <= {t.text for t in draw.sides[1].tokens}
    return _with_left(draw, variate) if is_idle else None


def _as_density(draw: Chain) -> Chain:
    """θ | y ~ Beta(a, b) says that p(θ | y) = Beta(θ | a, b)."""
    (variate, given), right = _divided(draw.sides[0].tokens), draw.sides[1].tokens
    if not given or not variate or len(right) < 4 or right[0].text not in FAMILY_NAMES or right[1].sign != "(":
        return draw
    if any(token.sign in (*_BARS, ";") for token in (*given[1:], *right)):
        return draw
    label = (Token(Kind.NAME, "p", variate[0].span), right[1], *variate, *given, right[-1])
    density = (*right[:2], *variate, given[0], *right[2:])
    sides = (replace(draw.sides[0], tokens=label), replace(draw.sides[1], tokens=density))
    return Chain(draw.lead, sides, (replace(draw.signs[0], text="="),))


def _divided(tokens: tuple[Token, ...]) -> tuple[tuple[Token, ...], tuple[Token, ...]]:
    """The tokens before the first bar, and those from it on."""
    bar = next((i for i, token in enumerate(tokens) if token.sign in _BARS), len(tokens))
    return tokens[:bar], tokens[bar:]


def _with_left(chain: Chain, tokens: tuple[Token, ...]) -> Chain:
    return replace(chain, sides=(replace(chain.sides[0], tokens=tokens), *chain.sides[1:]))


def _placed(chain: Chain, span: Span) -> Chain:
    sides = (Side(tuple(replace(token, span=span) for token in side.tokens), span) for side in chain.sides)
    return Chain((), tuple(sides), tuple(replace(sign, span=span) for sign in chain.signs))
