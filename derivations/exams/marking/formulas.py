"""Whether a formula, as a student types it, is the key's."""

import re
from contextlib import suppress

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, IndexedBase, Piecewise, Rational, S, Sum, Symbol, Tuple, true
from sympy.core.function import AppliedUndef

from derivations.exams.key import record
from derivations.exams.key.formulas import context_of
from derivations.exams.key.prefix import from_prefix
from derivations.exams.marking.cases import contexts_by_case
from derivations.exams.marking.entries import Typed
from derivations.exams.marking.indices import with_plain_indices
from derivations.exams.marking.numbers import holds
from derivations.exams.marking.sentences import DoubtError
from derivations.notation import spelt
from derivations.phrases import words
from derivations.proof.judge import judge
from derivations.reading.formulas.formula import Reading, interpret
from derivations.reading.names.exact import evaluated
from derivations.reading.names.vocabulary import Ambiguity, Vocabulary
from derivations.reading.syntax.parser import parse_text
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.terms.binding import RANGED, free_variables, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import Term
from derivations.terms.symbols import GREEK, name_of, owner
from derivations.terms.written import Factors, Over, Power, Terms

_INDICES = "ijklmn"
_LENGTH = Symbol("#")  # the upper limit of a sum that has none, until its body shows which is meant
_POSITION = Symbol("#i")
_NO_VALUE = Symbol("?")
_POSITIVE_PART = re.compile(r"^([^-+*/]+|[(\[][^()]*[)\]]) ?(?:[\^_](?:\+|\{\+\})|[⁺₊])$")
_BRACED_EXTREME = re.compile(r"(max|min) ?\{((?:[^{}]|\{[^{}]*\})*,(?:[^{}]|\{[^{}]*\})*)\}")
_OPERATORS = {"sum": "∑", "prod": "∏", "Σ": "∑", "Π": "∏"}
_OPERATOR = re.compile(r"(?<![\\A-Za-z])(?i:sum|prod)(?![A-Za-z])|[ΣΠ]")
_RANGING = re.compile(r"∑|∏|\\sum|\\prod|max|min|median")
_START, _END = r"(?<![A-Za-z\\_])", r"(?![A-Za-z0-9_])"
_GROUPINGS = frozenset(
    {Ambiguity.OTHER_DENOMINATOR, Ambiguity.NARROW_FUNCTION, Ambiguity.FUNCTION_OF_QUOTIENT, Ambiguity.WIDE_SUM}
)


class FormulaMarker:
    """Reads answers in the names of one question, and has the judge compare them with its formulas."""

    def __init__(self, answer: record.Formulas) -> None:
        self._formulas = [from_prefix(entry.expr) for entry in answer.entries]
        self._varying = tuple(map(from_prefix, answer.proportional_in))
        context = context_of(answer)
        stated = Tuple(*self._formulas, *context.definitions.values(), *context.conditions)
        heads = [*context.domains, *context.definitions]
        self._stated = Tuple(stated, *heads)
        entries = {entry for entry in self._stated.atoms(Indexed) if len(entry.indices) == 1}
        sizes = {index: last for ranged in stated.atoms(*RANGED) for index, _, last in ranged.args[1:]}
        sizes |= {
            index: end
            for index, domain in context.domains.items()
            if (end := domain.upper).is_Symbol and domain.integer and index not in sizes
        }
        self._lengths = {entry.base: sizes[entry.indices[0]] for entry in entries if entry.indices[0] in sizes}
        self._tables = {entry.base.name for entry in self._stated.atoms(Indexed) if len(entry.indices) == 2}
        self._sizes = {
            (entry.base, place): sizes[index]
            for entry in self._stated.atoms(Indexed)
            for place, index in enumerate(entry.indices)
            if index in sizes
        }
        self._indices = {index for entry in self._stated.atoms(Indexed) for index in entry.indices if index.is_Symbol}
        self._known = self._as_typed({*free_variables(stated), *map(owner, heads)}) - self._indices
        means = {}
        for base, length in self._lengths.items():
            mean, term = self._mean_of(base[_POSITION])
            if Symbol(name_of(mean)) not in self._known:
                means[mean] = Over(Sum(term, (_POSITION, 1, length)), length)
        self._known |= {Symbol(name_of(mean)) for mean in means}
        self._context = context.defining(means)
        self._symbols = {name.name: name for name in sorted(self._known, key=str) if isinstance(name, Symbol)}
        self._vectors = sorted(name.name for name in self._known if isinstance(name, IndexedBase))
        self._in_formulas = free_variables(Tuple(*self._formulas))
        letters = [letter for letter in _INDICES if letter not in self._symbols]
        self._index = next(iter(letters), "s")
        self._vocabulary = Vocabulary(
            symbols=frozenset(self._symbols) | {"n"},
            indices=frozenset(letters) | set(map(str, self._indices)),
            vectors=frozenset(self._vectors) | {name.swapcase() for name in self._vectors} - set(self._symbols),
            ranges=dict.fromkeys([*letters, *map(str, self._indices)], (S.One, _LENGTH)),
        )

    def is_right(self, typed: Typed) -> bool:
        formula = self._formulas[typed.place]
        formula = formula if typed.power == 1 else self._raised(formula, Rational(typed.power))
        verdicts = {self._is_formula(self._respelt(side), formula) for side in typed.sides}
        if len(verdicts) > 1:
            raise DoubtError(words("doubt.sides"))
        return verdicts.pop()

    def formula_in(self, typed: Typed) -> Expr:
        """The last side of the answer, in the key's names."""
        return self._translated(
            self._read(self._respelt(typed.sides[-1]), frozenset()).expr, self._formulas[typed.place]
        )

    def _as_typed(self, names: set[Expr]) -> set[Expr]:
        """The key's names as the reader finds them in an answer."""
        return names

    def _mean_of(self, entry: Indexed) -> tuple[Expr, Expr]:
        """The name x̄, and the term that it is the mean of."""
        return Symbol(f"{entry.base.name}bar"), entry

    def _raised(self, formula: Expr, power: Expr) -> Expr:
        return Power(formula, power)

    def _undefined(self, expr: Expr) -> set[Expr]:
        return set(free_variables(expr)) - self._known - {_LENGTH}

    def _is_formula(self, text: str, formula: Expr) -> bool:
        reading = self._read(text, frozenset())
        if self._agrees(reading.expr, formula):
            return True
        for grouping in sorted(_GROUPINGS & set(reading.doubts)):
            is_saved = False
            with suppress(DoubtError):
                is_saved = self._agrees(self._read(text, frozenset({grouping})).expr, formula)
            if is_saved:
                raise DoubtError(words("doubt.grouping", reading=grouping.value))
        return False

    def _agrees(self, expr: Expr, formula: Expr) -> bool:
        sign = Sign.PROPORTIONAL if self._varying else Sign.EQUAL
        answer = self._translated(expr, formula).replace(Piecewise, _with_every_case)
        if not holds(Claim(formula, sign, answer, self._varying), self._context):
            return False
        # The judge counts no point at which both sides are cut off at 0, so both are raised by 1.
        key, answer = Terms(formula, S.One), Terms(answer, S.One)
        return all(
            holds(Claim(key, Sign.EQUAL, answer), context)
            for context in (() if self._varying else contexts_by_case(self._context, key, answer))
            if judge(Claim(key, Sign.EQUAL, key), context).verified
        )

    def _read(self, text: str, groupings: frozenset[Ambiguity]) -> Reading:
        dialect = Dialect.typed(text)
        try:
            tree = parse_text(text, dialect, [*self._symbols, *self._vectors])
            reading = interpret(tree, dialect, replace(self._vocabulary, rivals=groupings))
            evaluated(reading.expr, tree.span)  # refuses 9^9^9 and 1/0
        except ReadingError as error:
            raise DoubtError(words("doubt.unreadable_because", cause=error.cause)) from None
        if reading.expr.has(Term, AppliedUndef):
            raise DoubtError(words("doubt.function"))
        return reading

    def _respelt(self, text: str) -> str:
        """Keyboard spellings such as ``N1``, ``x_bar``, ``sum(x)`` and ``max(x)``, as the reader knows them."""
        text = _POSITIVE_PART.sub(r"max(0, \1)", _BRACED_EXTREME.sub(r"\1(\2)", text))
        if len(self._vectors) == 1:
            text = re.sub(r"(?:the )?sample (?:mean|average)", f"mean({self._vectors[0]})", text)
        text = _OPERATOR.sub(lambda match: _OPERATORS.get(match[0]) or _OPERATORS[match[0].lower()], text)
        for name in self._symbols:
            stem, _, subscript = name.partition("_")
            if subscript.isdigit():
                text = re.sub(rf"(?i)(?<![A-Za-z])({_spellings(stem)})({subscript}){_END}", r"\1_\2", text)
        text = with_plain_indices(text, map(_spellings, sorted(self._tables)), set(map(str, self._in_formulas)))
        for name in (name for name in self._vectors if name not in self._tables):
            text = self._with_vector(text, name)
        # Outside a subscript, n is the number of observations, even in sum x_n / n.
        is_size = "n" not in self._symbols and "N" in self._symbols
        return re.sub(rf"{_START}(?<!_\{{)n{_END}(?! ?=)", "N", text) if is_size else text

    def _with_vector(self, text: str, name: str) -> str:
        v, i = f"(?:{_spellings(name)})", self._index
        mean = rf"{_START}(?:{v}[-_ ]bar|(?:mean|avg|average|bar)\({v}(?:_\w)?\)){_END}"
        text = re.sub(mean, rf"{name}̄ " if len(name) == 1 else f"{name}bar", text, flags=re.IGNORECASE)
        text = re.sub(rf"{_START}({v})(?:\[(\w)\]|([ijkn]){_END})", _subscripted, text)
        text = re.sub(rf"{_START}{v}_\{{?\([nN]\)\}}?", f"max({name})", text)
        if _RANGING.search(text) and Symbol(name) not in {*self._in_formulas, *self._lengths.values()}:
            text = re.sub(
                rf"(?<!bar)(?<!bar[ {{])(?<!line\{{){_START}({v}){_END}(?![\u0304\u0305ᵢⱼₖₙ₁-₉\[])", rf"\1_{i}", text
            )
        extreme = rf"(max|min|median) ?(?:[({{]({v}_\{{?(\w)\}}?)[)}}]|({v}_\{{?(\w)\}}?))"
        return re.sub(extreme, lambda m: f"{m[1]}_{m[3] or m[5]} ({m[2] or m[4]})", text)

    def _translated(self, expr: Expr, formula: Expr) -> Expr:
        """The answer in the key's names, with the limits of its sums put in."""
        subscripts = {index for entry in expr.atoms(Indexed) for index in entry.indices}
        undefined = sorted(self._undefined(expr), key=str)
        free_indices = [name for name in undefined if name in subscripts]
        free_indices = free_indices or [name for name in undefined if name in self._indices & free_variables(formula)]
        meanings: dict[Basic, Basic] = {name: self._meaning(name) for name in undefined if name not in free_indices}
        wanted = self._indices & free_variables(formula)
        if len(renamed := set(free_indices) - wanted) == len(unused := wanted - set(free_indices)) == 1:
            meanings[renamed.pop()] = unused.pop()
        return self._with_limits(substitute(expr, meanings))

    def _alike(self, name: Expr) -> list[Expr]:
        """The key's names that differ from this one only in case or underscores. An index k is not the size K."""

        def folded(variable: Expr) -> tuple[type, str]:
            return type(variable), name_of(variable).replace("_", "").casefold()

        return [known for known in self._known if folded(known) == folded(name) and str(name) != "k"]

    def _meaning(self, name: Expr) -> Expr:
        if len(alike := self._alike(name)) == 1:
            return alike[0]
        if isinstance(name, Symbol):
            spellings = {"n": self._symbols.get("N"), "k": self._symbols.get("K")} | self._symbols
            known = sorted(filter(spellings.get, spellings), key=len, reverse=True)
            factors = re.findall("|".join(map(re.escape, known)), name.name)
            if "".join(factors) == name.name:  # Nxbar
                return Factors(*map(spellings.get, factors)) if len(factors) > 1 else spellings[name.name]
        raise DoubtError(words("doubt.undefined", name=spelt(name)))

    def _with_limits(self, expr: Expr) -> Expr:
        if not expr.has(_LENGTH):
            return expr
        if not isinstance(expr, RANGED):
            return expr.func(*map(self._with_limits, expr.args))
        body, index, first, last = peel(expr)
        if last == _LENGTH:
            entries = (entry for entry in body.atoms(Indexed) if index in entry.indices)
            lengths = {self._sizes.get((entry.base, entry.indices.index(index))) for entry in entries}
            if len(lengths) != 1 or (last := lengths.pop()) is None:
                raise DoubtError(words("doubt.limits"))
        return expr.func(self._with_limits(body), (index, first, last))


def _with_every_case(*cases: Basic) -> Expr:
    """Where an answer gives no value, it has a value that is not the key's."""
    return Piecewise(*cases, *([] if cases[-1].args[1] == true else [(_NO_VALUE, true)]), evaluate=False)


def _spellings(name: str) -> str:
    return "|".join([re.escape(name), *([rf"\\{name}", GREEK[name]] if name in GREEK else [])])


def _subscripted(match: re.Match[str]) -> str:
    """``x[i]`` and ``xi`` are x_i, but ``pi`` and ``ln`` stay."""
    return match[0] if match[0] in ("pi", "ln") else f"{match[1]}_{match[2] or match[3]}"
