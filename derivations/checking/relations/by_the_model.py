"""A formula that looks like a definition, but that the page's model decides: a density, a likelihood or a posterior."""

from collections.abc import Container, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import E, Expr, Indexed, IndexedBase, Piecewise, Product, S, Sum, Symbol, Tuple, log
from sympy.core.function import AppliedUndef, Function

from derivations.checking.diagnose.diagnosis import Ruling, repair_for
from derivations.checking.diagnose.unsaid import by_what_is_unsaid
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.step_checker import StepChecker, described, explained
from derivations.checking.page.heads import Head, indices_of, is_variable, names_in, stem_of, uses_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.results import DATA, DENSITIES
from derivations.checking.page.symbol_table import Fact
from derivations.checking.prose.lexicon import pattern
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Sign
from derivations.terms.matrices import Matrix, is_number
from derivations.terms.nodes import Density, Indicator, Term, term
from derivations.terms.symbols import GREEK, Name, name_of, vector
from derivations.terms.written import Bracket, Factors, Over, Power

_LIKELIHOODS = frozenset({"L", "Lcal", "Lik", "lik"})
_LOG_LIKELIHOODS = frozenset({"ell", "l", "LL", "loglik"})
_LEAD = 300  # characters before a formula, in which the words about it are looked for
_INDEX = Symbol("i")
_AGREEMENTS = {  # by whether the source is a draw, and whether a constant may differ
    (True, False): "model.agrees",
    (True, True): "model.agrees_up_to_a_constant",
    (False, False): "model.follows",
    (False, True): "model.follows_up_to_a_constant",
}


class Expected(Struct, frozen=True):
    """What a side should be, by a statement of the page. A difference from it is a slip only if it ``is_sure``."""

    formula: Expr
    by: Statement
    is_sure: bool = True

    @property
    def is_a_draw(self) -> bool:
        """Any other source is a formula of the page, which may itself have a slip."""
        return self.by.signs[0].sign == "~"


def rule_by_the_model(checker: StepChecker, question: Question, head: Head) -> Ruling | None:
    """Nothing, unless the formula is verified or is surely a slip."""
    label, right = head.name, question.sides[1]
    itself = checker.obligation_if_any(replace(question, left=right), Interpretation())
    if itself is None or itself.opaque[1] or isinstance(label, Indexed | Matrix) or not is_number(right):
        return None
    scene = _Scene(checker, question, itself)
    subjects, given = _arguments(label)
    name = _name(label)
    if name in _LIKELIHOODS | _LOG_LIKELIHOODS:
        return scene.likelihood(head, [*subjects, *given])
    if name not in DENSITIES or len(subjects) != 1 or not is_variable(subjects[0]):
        return None
    if given and scene.priors(subjects[0]):
        return scene.posterior(head, subjects[0], given)
    if given and (
        isinstance(subjects[0], IndexedBase) or stem_of(subjects[0]) == "D" or not depends(right, subjects[0])
    ):
        return scene.likelihood(head, given)
    return scene.density(head, subjects[0], given)


def compared(
    checker: StepChecker,
    questions: Sequence[tuple[Question, Expected]],
    what: Phrase,
    alternatives: Sequence[Question] = (),
) -> Ruling | None:
    """Verified if any question holds. Wrong if all fail, no alternative holds, and the first has no name of its own."""
    answers = []
    for question, expected in questions:
        answers.append(answer := checker.answer(question))
        if answer.judgement.verified:
            note = words(_AGREEMENTS[expected.is_a_draw, question.sign is Sign.PROPORTIONAL], what=what)
            return replace(Ruling.of(answer), judgement=described(answer.judgement, note))
    if not answers or not all(answer.refuted_in for answer in answers):
        return None
    (question, expected), answer = questions[0], answers[0]
    obligation = answer.refuted_in
    if obligation is None or not expected.is_sure or not _is_comparable(checker, obligation):
        return None
    if any(checker.answer(alternative).judgement.verified for alternative in alternatives):
        return None
    if by_what_is_unsaid(obligation, partial(checker.judged, question)):
        return None
    repair, (ours, theirs) = repair_for(checker, question, obligation), obligation.variables
    sizes = {name for side in obligation.sides for part in side.atoms(Sum, Product) for name in names_in(peel(part)[3])}
    if ours - theirs - sizes and not (repair and repair.keeps_names):
        return None  # the name may have been given a value in words
    refutation = explained(answer.judgement, "model.differs", what=what)
    return Ruling(refutation, repair, draws=obligation.expansion.draws | {expected.by})


def _lead_of(at: Statement, text: str) -> str:
    """The words that lead up to a statement: its own sentence, and the one before if that is short."""
    return text[max(min(at.sentence.span.start, at.start - _LEAD // 3), at.start - _LEAD, 0) : at.start]


def _is_comparable(checker: StepChecker, obligation: ProofObligation) -> bool:
    expansion, (ours, theirs) = obligation.expansion, obligation.variables
    is_after_a_slip = checker.slip is not None and expansion.at.section.sees(checker.slip.section)
    return obligation.is_understood and bool(theirs) and theirs <= ours and not is_after_a_slip


class _Scene(Struct, frozen=True):
    """One formula on its page."""

    checker: StepChecker
    question: Question
    itself: ProofObligation

    @property
    def names(self) -> frozenset[str]:
        """Those that the formula depends on, once its definitions are followed."""
        return self.itself.variables[1]

    @property
    def at(self) -> Statement:
        return self.question.at

    def density(self, head: Head, point: Expr, given: Sequence[Expr]) -> Ruling | None:
        """f(x) is the density of X only if the words say so, or if it shows the parameters."""
        is_prior = _name(head.name) == "pi" or self._mentions("prior")
        letter = name_of(point).removesuffix("_")  # which marks the vector x beside the vectors x_n
        draws = (self.checker.table.laws.draw_of(name, self.at) for name in (letter, letter.upper()))
        draw = next(filter(None, draws), None)
        if draw is None or not (given or is_prior or self._mentions("density")):
            return None
        expected = Expected(term("density", point, given=tuple(given)), draw, not self._mentions("other_likelihood"))
        question = self._asking(expected, head.undo(self.question.sides[1]), self.question.sign, [point])
        return compared(self.checker, [(question, expected)], words("model.density", name=spelt(draw.exprs[0])))

    def likelihood(self, head: Head, formals: Sequence[Expr]) -> Ruling | None:
        """Constants may be dropped. A multiple of the log-likelihood, such as its negative, is left alone."""
        unknowns = self._unknowns(formals)
        name, value = _name(head.name), head.undo(self.question.sides[1])
        may_be_log = name not in DENSITIES and value == self.question.sides[1]
        is_log = may_be_log and (name in _LOG_LIKELIHOODS or value.has(log))
        forms = [Power(E, value), value][:: 1 if is_log else -1] if may_be_log else [value]
        is_meant = (name in ("ell", *DENSITIES) or self._mentions("likelihood")) and not self._mentions(
            "other_likelihood"
        )
        sources = [replace(each, is_sure=each.is_sure and is_meant) for each in self._likelihoods(unknowns)]
        questions = [
            (self._asking(each, form, Sign.PROPORTIONAL, unknowns), each) for each in sources for form in forms
        ]
        products = (part for each in sources for part in sorted(each.formula.atoms(Product), key=str))
        size = next((peel(part)[3] for part in products), Symbol("n"))
        multiples = (-1, 2, -2, Over(-1, 2), Over(1, 2), size, Factors(-1, size))
        scaled = [replace(q, right=Power(q.sides[1], Bracket(c))) for q, _ in questions[:1] for c in multiples]
        return compared(self.checker, questions, words("model.likelihood"), scaled)

    def posterior(self, head: Head, unknown: Expr, given: Sequence[Expr]) -> Ruling | None:
        if any(map(indices_of, given)):
            return None  # it rests on a part of the data
        is_meant, questions = not self._mentions("other_likelihood"), []
        for likelihood in self._likelihoods([unknown]):
            for prior in self.priors(unknown):
                joint = Factors(likelihood.formula, prior.formula)
                expected = Expected(joint, likelihood.by, is_meant and likelihood.is_sure and prior.is_sure)
                value = head.undo(self.question.sides[1])
                questions.append((self._asking(expected, value, Sign.PROPORTIONAL, [unknown]), expected))
        ruling = compared(self.checker, questions, words("model.posterior"))
        # A posterior that is said to be equal to a formula has a constant too, which was not compared.
        is_partial = self.question.sign is Sign.EQUAL and not isinstance(self.question.sides[1], Density)
        return None if ruling and is_partial and not ruling.is_wrong else ruling

    def priors(self, unknown: Expr) -> list[Expected]:
        if not _is_whole(unknown) or stem_of(unknown) not in (*GREEK, "p", "v", *"w" * (not is_number(unknown))):
            return []
        labels = (term("p", unknown), Function("pi")(unknown), Function("f")(unknown))
        facts = [fact for label in labels for fact in self._definitions(label)]
        draw = self.checker.table.laws.draw_of(name_of(unknown), self.at)
        written = [Expected(fact.head.name, fact.statement, self._is_current(fact.statement)) for fact in facts]
        stated = [*written, *([Expected(term("density", unknown), draw)] if draw else [])]
        return sorted(stated, key=lambda prior: -prior.by.position)[:1]

    def _unknowns(self, formals: Sequence[Expr]) -> list[Expr]:
        """The arguments that are not data. A bare L has the one Greek letter in its formula."""
        symbols = list(filter(_is_whole, uses_in(Tuple(*formals))))
        if formals:
            return [symbol for symbol in symbols if stem_of(symbol) not in (*DATA, "D", "k", "n")]
        matrices = {name_of(matrix): matrix for matrix in self.itself.free_matrices}
        greek = [matrices.get(name, Symbol(name)) for name in self.names if name in (*GREEK, "p")]
        return greek if len(greek) == 1 else []

    def _likelihoods(self, unknowns: Sequence[Expr]) -> list[Expected]:
        """The page's own last formula for it comes first, so that one slip gives one alarm."""
        if not unknowns or not names_in(Tuple(*unknowns)) <= self.names:
            return []
        found = [*self._written_likelihoods(unknowns), *self._by_densities(unknowns), *self._by_laws(unknowns)]
        return sorted(found, key=lambda expected: -expected.by.position)[:2]

    def _written_likelihoods(self, unknowns: Sequence[Expr]) -> Iterator[Expected]:
        for fact in self._formulas_named(_LIKELIHOODS | _LOG_LIKELIHOODS, unknowns):
            is_log = fact.head.undo(fact.value) == fact.value and fact.value.has(log)
            formula = Power(E, fact.head.name) if is_log else fact.head.name
            is_same_name = fact.head.name == self.question.sides[0]
            is_plain = not pattern("other_likelihood").search(_lead_of(fact.statement, self.checker.page.text))
            is_sure = (
                is_plain and self._is_current(fact.statement) and self.at.section.is_beside(fact.statement.section)
            )
            yield from [] if is_same_name else [Expected(formula, fact.statement, is_sure)]

    def _by_densities(self, unknowns: Sequence[Expr]) -> Iterator[Expected]:
        """The product of a density that the page types, over a sample of that letter."""
        for fact in self._formulas_named(DENSITIES, unknowns):
            point, density = _arguments(fact.head.name)[0][0], _on_its_support(fact.value, unknowns)
            if not is_variable(point) or point in unknowns or density is None or fact.head.undo(density) != density:
                continue
            is_current = self._is_current(fact.statement)
            if depends(density, point) and not isinstance(point, IndexedBase) and (sample := self._sample(point)):
                entry, limits = sample
                yield Expected(Product(substitute(density, {point: entry}), limits), fact.statement, is_current)
            elif _arguments(fact.head.name)[1] and (name_of(point) in self.names or not depends(density, point)):
                yield Expected(fact.head.name, fact.statement, is_current and not indices_of(point))

    def _by_laws(self, unknowns: Sequence[Expr]) -> Iterator[Expected]:
        for draw, law in self.checker.table.laws.latest(self.at):
            if not names_in(Tuple(*unknowns)) <= names_in(Tuple(*law.positional)):
                continue
            if sample := self._sample(law.variate):
                yield Expected(Product(term("density", sample[0]), sample[1]), draw)
            elif isinstance(law.variate, Matrix) and not law.variate.indices:
                yield Expected(term("density", law.variate), draw)
            elif isinstance(law.variate, Symbol):
                spellings = {law.variate.name, law.variate.name.lower()} & self.names
                yield from (Expected(term("density", Symbol(name)), draw) for name in sorted(spellings))

    def _sample(self, variate: Expr) -> tuple[Expr, Tuple] | None:
        """An entry of the sample, in the case that this formula writes it in, and its range."""
        sample = sample_in(self.checker, self.itself, name_of(variate))
        return (variate.named(sample[0]), sample[1]) if sample and isinstance(variate, Matrix) else sample

    def _formulas_named(self, names: Container[str], unknowns: Sequence[Expr]) -> Iterator[Fact]:
        for label in self.checker.table.labels_before(self.at):
            if _name(label) in names and _arguments(label)[0]:
                facts = self._definitions(label)
                yield from (fact for fact in facts if names_in(Tuple(*unknowns)) <= names_in(fact.value))

    def _definitions(self, label: Expr) -> list[Fact]:
        facts = self.checker.table.definitions(label, self.at, may_follow=False, up_to_a_constant=True)
        return [fact for fact in facts[:1] if fact.head.name == label]

    def _is_current(self, stated: Statement) -> bool:
        is_in_another_item = stated.section == self.at.section and self.at.is_apart_from(stated)
        return not is_in_another_item and not self.checker.page.model.is_superseded(stated, self.at)

    def _mentions(self, name: str) -> bool:
        return bool(pattern(name).search(_lead_of(self.at, self.checker.page.text)))

    def _asking(self, expected: Expected, value: Expr, sign: Sign, varying: Sequence[Expr]) -> Question:
        right = self.question.right if value == self.question.sides[1] else value
        varied = tuple(varying) if sign is Sign.PROPORTIONAL else ()
        return Question(expected.formula, sign, right, self.at, varied)


def sample_in(checker: StepChecker, formula: ProofObligation, letter: str) -> tuple[Indexed, Tuple] | None:
    """x_i and its range, if the page has a sample of x or X. The formula shows the case, and may show the size."""
    at, model = formula.expansion.at, checker.page.model
    if letter.lower() not in map(str.lower, model.samples(at)):
        return None
    stems = sorted(Name.of(name).stem for name in formula.variables[1])
    data = vector(next((stem for stem in stems if stem.lower() == letter.lower()), letter))
    ranged = Tuple(formula.sides[1], *formula.context.definitions.values()).atoms(Sum, Product)
    ends = [
        last for body, index, first, last in map(peel, sorted(ranged, key=str)) if body.has(data[index]) and first == 1
    ]
    size = next(iter(ends), None) or model.size_of(letter, at) or Symbol("N" if "N" in stems else "n")
    return data[_INDEX], Tuple(_INDEX, S.One, size)


def _is_whole(name: Expr) -> bool:
    return isinstance(name, Symbol | Matrix) and not indices_of(name)


def _name(label: Expr) -> str:
    return label.operator if isinstance(label, Term) else getattr(label, "name", "")


def _arguments(label: Expr) -> tuple[Sequence[Expr], Sequence[Expr]]:
    """Those before the bar and those after it. In f(x; θ), all but the first count as after it."""
    if isinstance(label, Term):
        return label.subjects, label.given
    return (label.args[:1], label.args[1:]) if isinstance(label, AppliedUndef) else ((), ())


def _on_its_support(density: Expr, unknowns: Sequence[Expr]) -> Expr | None:
    """The formula without its "0 otherwise". Nothing, if the support moves with an unknown."""
    if isinstance(density, Piecewise) and len(density.args) == 2 and density.args[1].expr == 0:
        return None if depends(density.args[0].cond, *unknowns) else density.args[0].expr
    return None if density.has(Piecewise, Indicator) else density
