"""Whether a relation holds in some way of understanding it that the page leaves open."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Basic, Eq, Expr, Ge, Gt, Indexed, Integer, Integral, Le, Lt, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.algebra.binding import depends, free_variables, peel
from derivations.algebra.nodes import Partial, Term
from derivations.algebra.scope import POSITIVE, UNIT, Domain, Scope
from derivations.algebra.symbols import owner
from derivations.algebra.written import Numeral, Terms
from derivations.checking.domains import Domains
from derivations.checking.expansion import Expansion, View
from derivations.checking.heads import is_constant, stem_of
from derivations.checking.ledger import Ledger, Standing
from derivations.checking.outline import Operand, Statement
from derivations.checking.setting import Setting, set_up
from derivations.errors import OutOfReachError
from derivations.proof.claim import Claim, Sign
from derivations.proof.judge import Judgement, Verdict, judge, unchecked
from derivations.proof.wording import spelt

RELATIONS = {Sign.LESS: Lt, Sign.AT_MOST: Le, Sign.GREATER: Gt, Sign.AT_LEAST: Ge}

_MOST_RIVAL_DEFINITIONS = 8
_ROUNDING = 0.02  # how far a result may drift when it is computed from rounded numbers
_PROBABILITY_STEMS = ("theta", "p", "pi", "q", "w", "phi")


@dataclass(frozen=True)
class Question:
    """left sign right, at a statement. A side is an operand of the page, or an expression made from one."""

    left: Operand | Expr
    sign: Sign
    right: Operand | Expr
    at: Statement
    varying: tuple[Expr, ...] = ()
    off_constraints: bool = False


@dataclass(frozen=True)
class Answer:
    """``setting`` is the understanding that the judgement is about; there is none if that could not be set up."""

    judgement: Judgement
    setting: Setting | None = None

    @property
    def is_refuted(self) -> bool:
        return self.judgement.verdict is Verdict.WRONG


@dataclass(frozen=True)
class Examiner:
    ledger: Ledger
    domains: Domains

    def answer(self, question: Question) -> Answer:
        """Verified if it holds in any open view. Refuted if it fails in all, and no usual unspoken condition helps."""
        first = self.attempt(question, View())
        if first.judgement.verified or first.setting is None:
            return first
        best, tried = first, [first.setting]
        for view, note in self._views(question, first.setting):
            other = self.attempt(question, view, tried)
            if other.judgement.verified:
                return replace(other, judgement=_noted(other.judgement, note or _assumptions(other.setting)))
            if other.setting and view.with_assumptions and not view.with_constraints:
                # With the page's numbers put in, a failure is a matter of arithmetic.
                best = other if other.is_refuted and not any(other.setting.variables) else best
        if best.judgement.verdict is Verdict.UNCHECKED:
            positive = replace(first.setting, scope=_narrowed(first.setting, POSITIVE))
            retried = Answer(self.judged(question, positive), positive)
            best = best if retried.judgement.verdict is Verdict.UNCHECKED else retried
        return self._unless_excused(question, best) if best.is_refuted else best

    def attempt(self, question: Question, view: View, tried: list[Setting] | None = None) -> Answer:
        try:
            setting = self.setting(question, view)
        except OutOfReachError as obstacle:
            return Answer(unchecked(str(obstacle)))
        if tried is not None:
            if any((setting.sides, setting.scope) == (other.sides, other.scope) for other in tried):
                return Answer(unchecked("nothing new"))
            tried.append(setting)
        return Answer(self.judged(question, setting), setting)

    def setting(self, question: Question, view: View, independent: bool = False) -> Setting:
        expansion = Expansion(self.ledger, self.domains, question.at, view, question.sign is Sign.PROPORTIONAL)
        sides = [expansion.read(s) if isinstance(s, Operand) else s for s in (question.left, question.right)]
        return set_up(sides, expansion, question.varying, independent=independent)

    def judged(self, question: Question, setting: Setting) -> Judgement:
        (left, right), scope = setting.sides, setting.scope
        if question.sign in RELATIONS:
            scope = scope.assuming(*self._inequalities(question.at, setting))
        varying = tuple(v for v in question.varying if depends(Tuple(left, right, *scope.definitions.values()), v))
        if question.sign is Sign.PROPORTIONAL and not varying:
            return unchecked("neither side shows the variable in which they are proportional")
        judgement = judge(Claim(left, question.sign, right, varying), scope)
        if judgement.verdict is Verdict.WRONG and question.sign is Sign.EQUAL and _is_decimal(right):
            rounded = judge(Claim(left, Sign.ABOUT, right), scope)
            return _noted(rounded, "to the digits shown") if rounded.verified else judgement
        return judgement

    def _views(self, question: Question, first: Setting) -> Iterator[tuple[View, str]]:
        expansion, sides = first.expansion, Tuple(*first.sides)
        if any(isinstance(fact.head.name, Term) for fact in expansion.used):
            yield View(with_terms=False), "by the rules of probability"
        yield View(with_assumptions=True), ""
        if not question.off_constraints:
            yield View(with_constraints=True), ""
            yield View(with_constraints=True, with_assumptions=True), ""
        for rival in sorted(expansion.doubts):
            yield View(rivals=frozenset({rival})), f"if {rival.value}"
        rivals = [other for others in expansion.used.values() for other in others[:4]]
        for fact in rivals[:_MOST_RIVAL_DEFINITIONS]:
            yield View(preferred=fact), f"by another of the page's formulas for {spelt(fact.head.name)}"
        if not sides.has(Partial, Integral):
            yield View(with_symbols=False), ""

    def _inequalities(self, at: Statement, setting: Setting) -> Iterator[Basic]:
        """Those that the statement's own "if" gives, and the ones just before it in its section."""
        nearby = [s for s in self.ledger.statements[max(at.position - 6, 0) : at.position] if s.section == at.section]
        for stated in (*nearby, *self.ledger.asides[at.position]):
            sides = [operand.expr for operand in stated.operands]
            is_prose = stated.host is not None or not stated.formula.is_display
            if is_prose and len(sides) == 2 and stated.signs[0].sign in "<>≤≥" and None not in sides:
                condition = RELATIONS[Sign(stated.signs[0].sign)](*sides, evaluate=False)
                if not condition.has(Term, AppliedUndef) and set(sides) != set(setting.sides):
                    yield condition

    def _unless_excused(self, question: Question, refuted: Answer) -> Answer:
        setting = refuted.setting
        assert setting is not None
        if _is_rounding(refuted):
            return Answer(unchecked("the sides differ only by what rounding on the way could explain"))
        for condition, scope in _unspoken(setting, question):
            if scope != setting.scope and self.judged(question, replace(setting, scope=scope)).verified:
                return Answer(unchecked(f"it holds only if {condition}, which the page does not say"))
        return refuted


def _unspoken(setting: Setting, question: Question) -> Iterator[tuple[str, Scope]]:
    """Conditions that writers often leave to words."""
    scope, everything = setting.scope, Tuple(*setting.sides, *setting.scope.definitions.values())
    yield "its variables are positive", _narrowed(setting, POSITIVE)
    if question.sign in RELATIONS:
        yield "its variables are between 0 and 1", _narrowed(setting, UNIT)
        yield "its variables are large", _narrowed(setting, Domain(S(3)))
    if question.off_constraints:
        return
    for total in sorted(everything.atoms(Sum), key=str):
        body, index, *ends = peel(total)
        for entry in sorted(body.atoms(Indexed), key=str):
            if entry.indices == (index,) and stem_of(entry) in _PROBABILITY_STEMS:
                constraint = Eq(Sum(entry, (index, *ends)), 1, evaluate=False)
                yield spelt(constraint), scope.within({entry: UNIT}).assuming(constraint)
    p, q = Symbol("p"), Symbol("q")
    if {p, q} <= free_variables(everything):
        yield "p + q = 1", scope.within({p: UNIT}).defining({q: 1 - p})


def _narrowed(setting: Setting, domain: Domain) -> Scope:
    """The scope with this domain for each variable that the page leaves wider."""
    everything = Tuple(*setting.sides, *setting.scope.definitions.values())
    indices = {index for entry in everything.atoms(Indexed) for index in entry.indices}
    narrowed = {}
    for variable in everything.atoms(Symbol, Indexed) - indices:
        own = setting.scope.domain_of(variable)
        is_wide = own.upper.is_infinite and (own.lower.is_infinite or own.lower == 0) and not own.integer
        if owner(variable) in free_variables(everything) and is_wide and not variable.has(Integer):
            narrowed[variable] = domain
    return setting.scope.within(narrowed)


def _is_decimal(expr: Expr) -> bool:
    return is_constant(expr) and len(expr.atoms(Numeral)) == 1 and not expr.has(Terms)


def _is_rounding(refuted: Answer) -> bool:
    assert refuted.setting is not None
    inputs = Tuple(refuted.setting.sides[0], *refuted.setting.scope.definitions.values())
    has_rounded_input = any(len(numeral.digits.strip("0.")) > 1 for numeral in inputs.atoms(Numeral))
    is_rounded_on_the_way = refuted.setting.sides[1].has(Numeral) and not _is_decimal(refuted.setting.sides[1])
    values = [(refuted.judgement.counterexample or {}).get(f"{side} side") for side in ("left", "right")]
    if not (has_rounded_input or is_rounded_on_the_way) or not all(isinstance(v, int | float) for v in values):
        return False
    left, right = (float(value or 0) for value in values)
    return abs(left - right) <= _ROUNDING * max(abs(left), abs(right))


def _assumptions(setting: Setting | None) -> str:
    facts = [fact for fact in setting.expansion.used if fact.standing is Standing.ASSUMED] if setting else []
    stated = (f"{spelt(fact.statement.operands[0].expr)} = {spelt(fact.body.expr)}" for fact in facts)
    return f"given {', '.join(stated)}" if facts else ""


def _noted(judgement: Judgement, note: str) -> Judgement:
    return replace(judgement, message=f"{judgement.message}, {note}") if note else judgement
