"""What a page's names mean in a model. The result under test is never evidence for that."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations

from msgspec import Struct, field
from sympy import Basic, Expr, Indexed, IndexedBase, Sum, Symbol, Tuple, exp, log
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.interpret.reference import Reference
from derivations.checking.interpret.setting_up import set_up
from derivations.checking.page.domains import law_of
from derivations.checking.page.heads import estimated, is_declared, is_sample_mean, is_variable, names_in, stem_of
from derivations.checking.page.outline import Statement
from derivations.checking.page.results import DATA, DENSITIES, Topic
from derivations.checking.prose.lexicon import pattern
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.notation import arrange, spelt
from derivations.phrases import Phrase, words
from derivations.proof.judge import judge
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import RANGED, depends, free_variables, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Density, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain

_OUTCOMES = {1: "ones", 0: "zeros"}
_MOST_MATCHINGS = 60
_MOST_FORMULAS = 6


class Glossary(Struct):
    """The meanings that hold at one statement, by four kinds of evidence, the strongest first.

    A name's place in a distribution that the page names; its words ("k heads"); custom (the model's own spelling,
    n or N, x̄, the one vector that is summed over); and the one way in which the page's prior or likelihood is the
    model's. ``values`` are the numbers that the page gives to the model's own names.
    """

    reference: Reference
    page: PageContext
    at: Statement
    view: Interpretation
    meanings: dict[Expr, Expr] = field(default_factory=dict)
    values: dict[Expr, Expr] = field(default_factory=dict)
    customary: set[Expr] = field(default_factory=set)  # the names that only custom gave a meaning
    doubt: Phrase | None = None  # why a difference from the model need not be a slip in the result

    def expansion(self, at: Statement, up_to_a_constant: bool = False) -> Expansion:
        return Expansion(self.page, at, self.view, up_to_a_constant)

    def learn(self, subject: Expr, formula: Expr, with_prior: bool) -> None:
        """Finds meanings for the names in a result, as far as the page shows them."""
        model = self.reference.model
        if model.categories and isinstance(subject, Indexed) and subject.indices[0].is_Symbol:
            self.meanings[subject.indices[0]] = model.categories.index
        for law in (law for statement in self._earlier() for law in self._laws(statement)):
            is_prior = name_of(law.variate) in names_in(Tuple(subject, *model.unknowns))
            for own in (model.priors if with_prior else ()) if is_prior else [model.observation]:
                self._align(law, own, is_prior)
        priors, likelihoods = self._formulas_for(subject)
        if with_prior and len(model.priors) == 1 and isinstance(prior := model.priors[0], Distribution):
            self._by_custom(subject)
            if priors and not any(self._by_matching(written, prior.formula, model.knowns) for written in priors):
                self.doubt = words("compare.prior_unmatched")
        self._by_custom(whole := Tuple(subject, formula))
        for likelihood in likelihoods:
            self._by_the_likelihood(likelihood, whole)
        self._by_shapes(whole)

    def renamed_in(self, formula: Expr) -> list[tuple[str, str]]:
        """Each of its names that the model spells differently, with the model's spelling."""
        written = (pair for pair in self.meanings.items() if formula.has(pair[0]) and is_declared(pair[0]))
        pairs = ((spelt(name), spelt(meaning).removesuffix("_")) for name, meaning in written)
        return [(name, meaning) for name, meaning in pairs if name != meaning]

    def guesses(self, formula: Expr) -> list[Assumption]:
        """That n is the model's N, say, where only custom suggests it."""
        pairs = (pair for pair in self.renamed_in(formula) if pair[0] in map(spelt, self.customary))
        return [Assumption(words("guess.same_name", name=name, meaning=meant), Origin.GUESSED) for name, meant in pairs]

    def unmatched(self, expr: Basic) -> list[Expr]:
        return sorted(_names(expr) - set(self.meanings), key=str)

    def translated(self, expr: Expr) -> Expr:
        renamed = substitute(substitute(expr, self.meanings), self.values)
        ours = (matrix for matrix in atoms(renamed, Matrix) if matrix.base in self._matrices)
        return renamed.xreplace({matrix: self._matrices[matrix.base].named(matrix.label) for matrix in ours})

    def in_the_pages_names(self, expr: Expr) -> Expr:
        index = self.reference.model.index
        spellings = {meaning: name for name, meaning in self.meanings.items() if is_variable(meaning)}
        ones, zeros = self._count_of(1), self._count_of(0)
        if self._is_coin and (ones in spellings) != (zeros in spellings):
            named, other = (ones, zeros) if ones in spellings else (zeros, ones)
            expr = expr.xreplace({other: self.reference.model.size - named})
        return arrange(substitute(expr.xreplace({index: Symbol("i")}) if index in self.meanings else expr, spellings))

    @property
    def _matrices(self) -> dict[Expr, Matrix]:
        model = self.reference.model
        names = (*model.unknowns, *model.knowns, *self.reference.statistics, model.observation.variate)
        return {name.base: name for name in names if isinstance(name, Matrix)}

    def _by_shapes(self, expr: Basic) -> None:
        """The sizes of a matrix are those of the one that it stands for."""
        for matrix in sorted(atoms(expr, Matrix), key=str):
            if (own := self._matrices.get(self.meanings.get(matrix.base))) is not None:
                self.meanings |= {a: b for a, b in zip(matrix.shape, own.shape, strict=True) if a.is_Symbol}

    @property
    def _is_coin(self) -> bool:
        return set(self.reference.statistics) == set(map(self._count_of, _OUTCOMES))

    def _count_of(self, outcome: int) -> Symbol:
        return Symbol(f"{self.reference.model.size}_{outcome}")

    def _earlier(self) -> list[Statement]:
        """The statements in scope, the nearest first."""
        before = self.page.table.statements[: self.at.position]
        return [statement for statement in reversed(before) if self.at.section.sees(statement.section)]

    def _laws(self, statement: Statement) -> Iterator[Distribution]:
        left, signs = statement.operands[0].expr, [sign.sign for sign in statement.signs]
        if signs[:1] == ["~"] and left is not None and is_variable(left):
            yield from self.page.table.laws.of(name_of(left), statement, self.view.readings)[:1]
        elif (
            signs[:1] == ["="] and isinstance(left, Term) and not depends(left.args[1], *self.reference.model.unknowns)
        ):
            density = self.expansion(statement).read(statement.operands[1])
            yield from filter(None, [law_of(density)] if isinstance(density, Density) else [])

    def _align(self, law: Distribution, own: object, is_prior: bool) -> None:
        if not isinstance(own, Distribution) or law.family is None or law.family is not own.family:
            self.doubt = words("compare.other_family") if is_prior else self.doubt
            return
        variates = [(law.variate, own.variate)] if is_prior else []
        for written, meant in [*variates, *zip(law.positional, own.positional, strict=True)]:
            (name, power), (known, known_power) = plain(written).as_base_exp(), plain(meant).as_base_exp()
            if plain(written).is_number and isinstance(known, Symbol) and known in self.reference.model.knowns:
                self.values.setdefault(known, plain(written) ** (1 / known_power))
            elif isinstance(name, Indexed | Matrix) and type(known) is type(name) and power == known_power:
                self.meanings.setdefault(name.base, known.base)
            elif isinstance(name, Symbol) and power.is_number and not isinstance(meant, Tuple):
                self.meanings.setdefault(name, known ** (known_power / power))
            elif self.translated(plain(written)) != plain(meant):
                self.doubt = words("compare.other_argument", written=spelt(written), meant=spelt(meant))

    def _by_the_likelihood(self, likelihood: Expr, result: Basic) -> None:
        model = self.reference.model
        # An a in the likelihood is not the prior's a, however it is spelt.
        namesakes = {v for v in _names(likelihood) & set(model.knowns) if not depends(model.observation.formula, v)}
        if not (set(self.unmatched(result)) | namesakes) & _names(likelihood):
            return
        is_counted = model.categories or model.observation.support.upper == 1
        totals = [] if is_counted else [Sum(model.observation.variate, model.observations)]
        candidates = (*self.reference.statistics, *totals, model.size, *model.knowns, *model.unknowns)
        self._by_custom(likelihood)
        before = self.meanings
        self.meanings = {name: meaning for name, meaning in before.items() if name not in namesakes}
        if not self._by_matching(likelihood, self.reference.likelihood, candidates):
            self.meanings = before

    def _by_custom(self, expr: Basic) -> None:
        model, known = self.reference.model, set(self.meanings)
        own = {owner(v) for v in (*model.unknowns, *model.knowns, *self.reference.statistics)}
        data = self._data_in(expr, own)
        for name in self.unmatched(expr):
            in_words = self._by_words(name)
            known |= {name} if in_words else set()
            meaning = (
                in_words or self._by_spelling(name, own) or (model.observation.variate.base if name == data else None)
            )
            if meaning is not None and meaning not in self.meanings.values():
                self.meanings[name] = meaning
        self._by_ranges(expr, own)
        sizes = [name for name in self.unmatched(expr) if name in (Symbol("n"), Symbol("N"))]
        counts = {known for known in model.knowns if model.context.domain_of(known).integer} - set(self.values)
        if len(sizes) == 1 and counts <= set(self.meanings.values()) and model.size not in self.meanings.values():
            self.meanings[sizes[0]] = model.size
        self.customary |= self.meanings.keys() - known

    def _data_in(self, expr: Basic, own: set[Expr]) -> Expr | None:
        """The one vector that the model does not know, if it is summed over."""
        model = self.reference.model
        vectors = [name for name in self.unmatched(expr) if isinstance(name, IndexedBase) and name not in own]
        if len(vectors) != 1 or (
            model.categories and vectors[0].name not in (*DATA, name_of(model.observation.variate))
        ):
            return None
        is_summed = any(body.has(vectors[0][index]) for body, index, _, _ in map(peel, expr.atoms(*RANGED)))
        return vectors[0] if is_summed else None

    def _by_ranges(self, expr: Basic, own: set[Expr]) -> None:
        """A sum over the data runs to their number, and one over another of the model's vectors to K."""
        model = self.reference.model
        for body, index, _, last in map(peel, sorted(expr.atoms(*RANGED), key=str)):
            entries = {self.meanings.get(entry.base) for entry in body.atoms(Indexed) if entry.indices[:1] == (index,)}
            if isinstance(last, Symbol) and model.observation.variate.base in entries:
                self.meanings[last] = model.size
            elif isinstance(last, Symbol) and model.categories and entries & own:
                self.meanings.setdefault(last, model.categories.size)

    def _by_spelling(self, name: Expr, own: set[Expr]) -> Expr | None:
        model, data = self.reference.model, self.reference.model.observation.variate
        if name in own or (model.categories and name == model.categories.size):
            return name
        spelling = f"{name_of(name)}_{name.indices[0]}" if isinstance(name, Indexed) else name_of(name)
        for statistic in map(owner, self.reference.statistics):
            is_alike = isinstance(statistic, IndexedBase) == isinstance(name, IndexedBase)
            if is_alike and name_of(statistic).removesuffix("_").lower() == spelling.lower().removesuffix("_"):
                return statistic
        stem = stem_of(name)
        if is_sample_mean(name) and stem in DATA and stem not in map(name_of, own) and len(data.indices) == 1:
            mean = Sum(data, model.observations) / model.size
            return next((named for named, body in self.reference.statistics.items() if body == mean), mean)
        unknown = Symbol(estimated(spelling) or "")
        if isinstance(name, Symbol) and unknown in model.unknowns and not model.priors:
            return self.reference.result(Topic.MLE, unknown)
        return None

    def _by_words(self, name: Expr) -> Expr | None:
        """The count of ones or zeros, for "$k$ heads", "$k$ be the number of heads" or "the number of heads, $k$"."""
        if not self._is_coin:
            return None
        meant = set()
        for statement in self._earlier() + self.page.table.asides[self.at.position]:
            if statement.signs or statement.operands[0].expr != name:
                continue
            span = statement.formula.span
            before, after = (
                self.page.text[max(span.start - 40, 0) : span.start],
                self.page.text[span.end : span.end + 60],
            )
            for outcome, kind in _OUTCOMES.items():
                if pattern(f"{kind}_after").match(after) or pattern(f"{kind}_before").search(before):
                    meant.add(self._count_of(outcome))
        return meant.pop() if len(meant) == 1 else None

    def _formulas_for(self, subject: Expr) -> tuple[list[Expr], list[Expr]]:
        """The formulas that the page gives for the prior, p(θ), and for the likelihood, p(D | θ), L(θ) or ℓ(θ)."""
        priors: list[Expr] = []
        likelihoods: list[Expr] = []
        for statement in self._earlier():
            left = statement.operands[0].expr
            label = left.args[0] if isinstance(left, log) else left
            if not isinstance(label, Term | AppliedUndef) or not names_in(label) & names_in(subject):
                continue
            is_density = (label.operator if isinstance(label, Term) else label.name) in DENSITIES
            if not (is_density and names_in(label.args[1 if isinstance(label, Term) else 0]) & names_in(subject)):
                likelihoods += self._right_sides(statement, subject)
            elif not (isinstance(label, Term) and label.given):
                priors += self._right_sides(statement, subject)
        return priors[:_MOST_FORMULAS], likelihoods[:_MOST_FORMULAS]

    def _right_sides(self, statement: Statement, subject: Expr) -> Iterator[Expr]:
        left = statement.operands[0].expr
        is_log = isinstance(left, log) or (isinstance(left, AppliedUndef) and left.name in ("ell", "l"))
        for side in (side for side in statement.exprs[1:] if not side.has(Term, AppliedUndef)):
            with suppress(OutOfReachError):
                formula = written_out(side, subject, self.expansion(statement))
                yield exp(formula) if is_log else formula

    def _by_matching(self, formula: Expr, target: Expr, candidates: tuple[Expr, ...]) -> bool:
        """Whether just one choice of meanings for the formula's other names makes it proportional to the target."""
        names = self.unmatched(formula)
        unknowns = tuple(map(owner, self.reference.model.unknowns))
        free = [c for c in dict.fromkeys(map(owner, candidates)) if c not in self.meanings.values()]
        choices = (dict(zip(names, chosen, strict=True)) for chosen in permutations(free, len(names)))
        fitting = []
        for choice in islice(choices, _MOST_MATCHINGS):
            if all(isinstance(name, IndexedBase) == isinstance(meant, IndexedBase) for name, meant in choice.items()):
                sides = (
                    substitute(side, self.values) for side in (substitute(formula, self.meanings | choice), target)
                )
                if judge(Claim(next(sides), Sign.PROPORTIONAL, next(sides), unknowns), self.reference.context).verified:
                    fitting.append(choice)
        if len(fitting) == 1:
            self.meanings |= fitting[0]
        return len(fitting) == 1


def written_out(expr: Expr, subject: Expr, expansion: Expansion) -> Expr:
    """The formula with the page's own definitions put in, other than any of the subject."""
    free = [*free_variables(subject)]
    obligation = set_up([expr], expansion, free=free)
    if obligation.opaque[0]:
        raise OutOfReachError(words("compare.undefined_term"))
    return unfold(obligation.sides[0], obligation.context)


def _names(expr: Basic) -> set[Expr]:
    """The free symbols and vectors. A single entry such as N_1 is a name of its own."""
    entries = expr.atoms(Indexed)
    single = {entry for entry in entries if all(index.is_Integer for index in entry.indices)}
    symbols = {variable for variable in free_variables(expr) if isinstance(variable, Symbol)}
    return symbols | single | {use.base for use in (entries - single) | atoms(expr, Matrix)}
