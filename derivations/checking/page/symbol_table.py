"""Everything that a page fixes, and which of it holds at a given statement."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from enum import Enum, auto
from functools import cached_property
from itertools import islice, takewhile

from msgspec import Struct
from sympy import Basic, Eq, Expr, Function, Indexed, Product, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.page.heads import (
    CONSTANT_WORDS,
    Head,
    estimated,
    head_of,
    indices_of,
    is_constant,
    is_particular,
    is_variable,
    key_of,
    names_in,
    stem_of,
)
from derivations.checking.page.laws import Laws
from derivations.checking.page.outline import EQUALS, Operand, Outline, Statement
from derivations.checking.page.register import Register
from derivations.checking.page.rounding import whole_number
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.mentions import mentions_in
from derivations.checking.prose.names import letter_of
from derivations.checking.prose.sentences import DENYING, Sentence
from derivations.terms.matrices import Entry, Matrix
from derivations.terms.nodes import Partial, Term, term
from derivations.terms.symbols import GREEK, Name, name_of
from derivations.terms.written import Factors, Minus, Terms

_FREEING = frozenset({Kind.GENERAL, Kind.ANY, Kind.SIGNED, *DENYING})
_NEAREST = 40  # of the formulas for one name, those that a use is matched with on either side of it


class Standing(Enum):
    DEFINED = auto()
    ASSUMED = auto()  # a value, a special case or a solution: true from here on, and only in this section
    PROPORTIONAL = auto()


class Fact(Struct, frozen=True, eq=False):
    """head = body, where the body is one operand of a statement."""

    head: Head
    body: Operand
    statement: Statement
    standing: Standing

    @property
    def value(self) -> Expr:
        """The body in its customary reading. Only bodies that can be read are entered."""
        return self.body.expr


class SymbolTable:
    """``solved`` are the statements found to solve an equation, rather than to define a name.

    ``special`` restate a formula with values put in, and later steps seldom mean them.
    """

    def __init__(self, outline: Outline) -> None:
        self.statements = statements = outline.statements
        self.solved: frozenset[Statement] = frozenset()
        self.special: frozenset[Statement] = frozenset()
        self._generalising = [sentence for sentence, _ in outline.sentences if sentence.kinds & _FREEING]
        self.asides: dict[int, list[Statement]] = defaultdict(list)
        self.facts: Register[object, Fact] = Register()
        self._heads: list[Expr] = []
        self._functions: Register[str, Fact] = Register()
        self._labels: Register[None, Fact] = Register()
        self._unread: Register[object, Statement] = Register()
        self.obscure: set[object] = set()  # the names with a definition that cannot be read
        self.laws = Laws()
        self.constraints: Register[None, tuple[Statement, Basic]] = Register()
        self.sums: Register[None, tuple[Statement, Expr, Expr]] = Register()
        self.constraining: set[Statement] = set()  # the statements of those constraints and sums
        self.rounded: Register[Expr, Statement] = Register()  # the whole numbers that follow a ≈
        for statement in statements:
            if statement.host is not None:
                self.asides[statement.host].append(statement)
        for statement in statements:
            self._enter(statement)
        heads = (head for head in self._heads if not is_variable(head))
        self.arguments = frozenset().union(*map(names_in, heads), *(statement.varied for statement in statements))

    def knowing(self, solved: Iterable[Statement] = (), special: Iterable[Statement] = ()) -> "SymbolTable":
        table = copy(self)
        table.solved, table.special = self.solved.union(solved), self.special.union(special)
        return table

    def standing(self, fact: Fact) -> Standing:
        return Standing.ASSUMED if fact.statement in self.solved and self._is_opening(fact) else fact.standing

    def is_assumed(self, fact: Fact) -> bool:
        return self.standing(fact) is Standing.ASSUMED

    @property
    def written(self) -> list[Statement]:
        """The statements that are formulas of the page, and do not stand for its words."""
        return [statement for statement in self.statements if not statement.is_in_words]

    @cached_property
    def first_uses(self) -> dict[str, Operand]:
        """The side in which each word is first met."""
        operands = [operand for statement in self.statements for operand in statement.operands]
        return {word: operand for operand in reversed(operands) for word in operand.spelling}

    @cached_property
    def introduced(self) -> set[str]:
        """The words that are met in the prose, in a distribution or on the left of a definition."""
        words: set[str] = set()
        for statement in self.statements:
            is_introduction = not statement.formula.is_display or any(sign.sign == "~" for sign in statement.signs)
            first = statement.operands[0]
            for operand in statement.operands if is_introduction else [first] if head_of(first.expr) else []:
                words.update(operand.spelling)
        return words

    def definitions(
        self, name: Expr, at: Statement, may_follow: bool = True, up_to_a_constant: bool = False
    ) -> list[Fact]:
        """The definitions that a use can mean, the likeliest first.

        Those of its own section come first: the latest so far, then those still to come. After them come the ones of
        the latest section before that has any but special cases, whose values held only there.
        """
        standings = (Standing.DEFINED, Standing.PROPORTIONAL) if up_to_a_constant else (Standing.DEFINED,)
        if not (facts := self._visible(name, at)):
            return []

        def nearest(places: range, sections_apart: bool) -> list[Fact]:
            reached = takewhile(
                lambda f: sections_apart or f.statement.section == at.section,
                (facts[i] for i in places[: 5 * _NEAREST]),
            )
            return list(islice((f for f in reached if self.standing(f) in standings and covers(f, name)), _NEAREST))

        start, stop = (find(facts, at.position, key=_position) for find in (bisect_left, bisect_right))
        before, after = nearest(range(start)[::-1], True), nearest(range(stop, len(facts)), False)
        here = [fact for fact in before if fact.statement.section == at.section]
        asides = [fact for fact in after if fact.statement.host == at.position]
        general = [fact for fact in before if fact.statement not in self.special]
        elsewhere = list(takewhile(lambda fact: fact.statement.section == general[0].statement.section, general))
        found = asides + here + after if may_follow and (here or after) else here or elsewhere
        return sorted(found, key=lambda fact: fact.statement in self.special and self._is_opening(fact))

    def is_new(self, head: Head, at: Statement, up_to_a_constant: bool = False) -> bool:
        """Whether this part has not yet said what the name is. ℓ(θ̂) is no new name once ℓ(θ) has a formula."""
        facts = self.definitions(head.name, at, False, up_to_a_constant)
        if not facts:
            return True
        is_at_estimate = facts[0].head.name != head.name and any(map(estimated, names_in(head.name)))
        is_elsewhere = (facts[0].statement.section, facts[0].statement.part) != (at.section, at.part)
        return is_elsewhere and not (isinstance(head.name, AppliedUndef) and is_at_estimate)

    def is_obscured(self, fact: Fact, at: Statement) -> bool:
        """Whether a later formula for the name, up to this statement, could not be read."""
        unread = self._unread.seen_from(at, key_of(fact.head.name))
        return any(fact.statement.position < statement.position < at.position for statement in unread)

    def labels_before(self, at: Statement) -> list[Expr]:
        """The last few calls and probabilities that were given a formula, the latest first."""
        facts = self._labels.seen_from(at, None)
        earlier = facts[: bisect_left(facts, at.position, key=_position)][-_NEAREST:]
        return list(dict.fromkeys(fact.head.name for fact in reversed(earlier)))

    def usual_call(self, name: Symbol, at: Statement) -> Expr | None:
        """L(θ) as the page defines it, for a bare L."""
        calls = dict.fromkeys(fact.head.name for fact in self._functions.seen_from(at, name.name))
        likeliest = [facts[0] for call in calls if (facts := self.definitions(call, at))]
        # Of ℓ(p) and ℓ(μ, v), it is the latest so far, or else the next to come.
        nearest = sorted(likeliest, key=lambda f: (_position(f) > at.position, abs(_position(f) - at.position)))
        return nearest[0].head.name if nearest else None

    def by_bayes_rule(self, posterior: Expr, at: Statement) -> Expr | None:
        """Likelihood times prior, or else their product, if the page has given that for this p(θ | D)."""
        if not isinstance(posterior, Term) or len(posterior.subjects) != 1 or not is_variable(posterior.subjects[0]):
            return None
        unknown = posterior.subjects[0]
        for data in posterior.given:
            rest = tuple(item for item in posterior.given if item != data)
            prior = term(posterior.operator, unknown, given=rest)
            orders = ((unknown, *rest), (*rest, unknown))
            for likelihood in (term(posterior.operator, data, given=order) for order in orders):
                has_prior = self.definitions(prior, at, False, True) or (
                    not rest and self.laws.of(name_of(unknown), at)
                )
                if has_prior and self.definitions(likelihood, at, False, True):
                    return Factors(likelihood, prior)
        return self.joint_of(posterior, at)

    def joint_of(self, conditional: Term, at: Statement) -> Term | None:
        """A full conditional is proportional to the joint density, which has the same variables."""

        def letters(*items: Basic) -> set[str]:
            return {Name.of(name_of(item)).stem if is_variable(item) else str(item) for item in items}

        own, everything = letters(*conditional.subjects), letters(*conditional.subjects, *conditional.given)
        for joint in self.labels_before(at):
            if (
                not isinstance(joint, Term)
                or joint.operator != conditional.operator
                or not letters(*joint.subjects) > own
            ):
                continue
            is_whole = all(is_variable(item) and not indices_of(item) for item in (*joint.subjects, *joint.given))
            if is_whole and letters(*joint.subjects, *joint.given) == everything:
                near = (
                    f for f in self.definitions(joint, at, False, True) if at.section.is_beside(f.statement.section)
                )
                return joint if any(near) else None
        return None

    def density_named(self, name: str, at: Statement) -> Expr | None:
        """q(x) as the page defines it, for the q of E_q."""
        facts = self.definitions(Function(name)(Symbol("x")), at) or self.definitions(term(name, Symbol("x")), at)
        return facts[0].head.name if facts else None

    def assumption(self, name: Expr, at: Statement) -> Fact | None:
        assumed = (fact for fact in reversed(self._visible(name, at)) if self.is_assumed(fact))
        return next((fact for fact in assumed if self.is_in_force(fact.statement, at) and covers(fact, name)), None)

    def is_in_force(self, assumed: Statement, at: Statement) -> bool:
        """An assumption made later does not count, unless it is this very statement's "where"."""
        is_earlier = assumed.position < at.position and at.section.is_within(assumed.section)
        return (is_earlier or assumed.host == at.position) and self.still_holds(assumed, at)

    def still_holds(self, stated: Statement, at: Statement) -> bool:
        """Whether no words have ended a value or a constraint, as "in general" and "for every n" do."""
        first, last = (bisect_left(self._generalising, s.start, key=lambda it: it.span.start) for s in (stated, at))
        letters = {letter_of(Name.of(name)) for name in names_in(Tuple(*stated.exprs[:1]))}
        between = self._generalising[first:last][-_NEAREST:]
        return stated.reaches(at) and not any(_generalises(sentence, letters) for sentence in between)

    @staticmethod
    def _is_opening(fact: Fact) -> bool:
        """Whether it is about the name that its statement starts with."""
        head = head_of(fact.statement.operands[0].expr)
        return head is not None and key_of(fact.head.name) == key_of(head.name)

    def is_conditional(self, statement: Statement) -> bool:
        """Whether a "for x > 0" or an "if" limits the statement to a case."""
        if statement.is_implied and statement.position and self._is_premise(self.statements[statement.position - 1]):
            return True
        inequalities = (aside for aside in self.asides[statement.position] if aside.formula == statement.formula)
        return any(sign.sign in "<>≤≥≠∉" for aside in inequalities for sign in aside.signs)

    def _is_premise(self, statement: Statement) -> bool:
        signs = {sign.sign for sign in statement.signs}
        last = statement.operands[-1].expr
        is_value = head_of(statement.operands[0].expr) is not None and last is not None and is_constant(last)
        return "~" in signs or is_value

    def _visible(self, name: Expr, at: Statement) -> Sequence[Fact]:
        keys = [key_of(name), *([(name.base, len(name.indices))] if indices_of(name) else [])]
        return next((self.facts.seen_from(at, key) for key in keys if key in self.facts), ())

    def _enter(self, statement: Statement) -> None:
        signs, left = [sign.sign for sign in statement.signs], statement.operands[0].expr
        for sign, operand in zip(signs, statement.operands[1:], strict=True):
            if sign == "≈" and operand.expr is not None and (whole := whole_number(operand.expr)):
                self.rounded.add(whole, statement, statement)
        # A "not" before a display is seldom about the display, so it takes away only values and constraints.
        if not signs or left is None or (statement.is_denied and not statement.formula.is_display):
            return
        if signs[0] == "~" and is_variable(left):
            self.laws.add(name_of(left), statement)
        elif head := head_of(left):
            self._enter_facts(head, statement, signs)
        elif signs[0] in EQUALS and (right := statement.operands[1].expr) is not None:
            self._enter_equation(left, right, statement)
        self._enter_later_names(statement, signs)

    def _enter_later_names(self, statement: Statement, signs: list[str]) -> None:
        """In Y = g(X) = X + c, the function is defined on the way. After =:, the name comes last."""
        for sign, named, body in zip(signs[1:], statement.operands[1:], statement.operands[2:], strict=False):
            is_function = isinstance(named.expr, AppliedUndef) and head_of(named.expr)
            if is_function and sign == "=" and body.expr is not None and key_of(named.expr) not in self.facts:
                self._add(Fact(Head(named.expr), body, statement, Standing.DEFINED))
        last = head_of(statement.operands[-1].expr)
        if last and signs[-1] == "=:":
            self._add(Fact(last, statement.operands[-2], statement, Standing.DEFINED))

    def _enter_facts(self, head: Head, statement: Statement, signs: list[str]) -> None:
        is_supposed = statement.reach is not None and not statement.formula.is_display
        is_case = is_supposed or (self.is_conditional(statement) and is_variable(head.name))
        standing = Standing.ASSUMED if is_case else Standing.DEFINED
        for sign, body in zip(signs, statement.operands[1:], strict=True):
            if sign == "∝" and not is_variable(head.name):
                standing = Standing.PROPORTIONAL
            elif sign not in EQUALS:
                break
            expr = body.expr
            if expr is None and len(statement.exprs) == 1:
                self._unread.add(key_of(head.name), statement, statement)
            if expr is None and is_variable(head.name):
                self.obscure.add(key_of(head.name))
            if expr is not None and _says_something(head, expr, len(signs)):
                self._add(
                    Fact(head, body, statement, Standing.ASSUMED if self._is_value(head, body, statement) else standing)
                )

    def _is_value(self, head: Head, body: Operand, statement: Statement) -> bool:
        return is_constant(body.expr) and (is_variable(head.name) or self.is_conditional(statement) or body.expr == 0)

    def _enter_equation(self, left: Expr, right: Expr, statement: Statement) -> None:
        last = statement.equals[-1].expr
        if isinstance(left, Sum) and last is not None and is_constant(last) and not isinstance(left.function, Indexed):
            self.sums.add(None, statement, (statement, left, last))
            self.constraining.add(statement)
        elif _is_total(left) and (is_constant(right) or is_variable(right)) and right != 0:
            self.constraints.add(None, statement, (statement, Eq(left, right, evaluate=False)))
            self.constraining.add(statement)
            if isinstance(left, Sum) and is_constant(right):
                self.sums.add(None, statement, (statement, left, right))
        elif isinstance(left, Sum) and _is_total(left) and right == 0:
            self.constraints.add(None, statement, (statement, Eq(left, right, evaluate=False)))
        elif len(statement.signs) == 1 and _names_a_value(right, left):
            self._add(Fact(Head(right), statement.operands[0], statement, Standing.ASSUMED))

    def _add(self, fact: Fact) -> None:
        self.facts.add(key_of(fact.head.name), fact.statement, fact)
        self._heads.append(name := fact.head.name)
        if not is_variable(name):
            self._labels.add(None, fact.statement, fact)
        # p(x) and f(x) are densities beside a probability p or a frequency f.
        if (
            isinstance(name, AppliedUndef)
            and name.name not in ("p", "f", "q")
            and not any(map(is_particular, name.args))
        ):
            self._functions.add(name.name, fact.statement, fact)


def _says_something(head: Head, body: Expr, length: int) -> bool:
    """Neither "f = const" nor the end of "f′(x) = ... = 0" gives a formula for the name."""
    is_word = isinstance(body, Symbol) and body.name in CONSTANT_WORDS
    is_circular = isinstance(head.name, Matrix) and any(entry.args[0] == head.name for entry in body.atoms(Entry))
    return not (is_word or is_circular) and not (body == 0 and length > 1 and not is_variable(head.name))


def _generalises(sentence: Sentence, letters: set[str]) -> bool:
    """Whether it frees one of these names: "for any μ", "now μ is not zero", or "in general" with no name."""
    named = [mention for mention in mentions_in(sentence, None) if letters & set(map(letter_of, mention.names))]
    is_general = Kind.GENERAL in sentence.kinds and (bool(named) or not sentence.names)
    return is_general or any(mention.kinds & _FREEING for mention in named)


def _position(fact: Fact) -> int:
    return fact.statement.position


def covers(fact: Fact, use: Expr) -> bool:
    """Whether a formula for f(x) speaks for other arguments. One for f(x_0), or one without x in it, does not."""
    head = fact.head.name
    if not isinstance(head, AppliedUndef):
        return isinstance(head, Matrix) == isinstance(use, Matrix)
    formals = [formal for formal, actual in zip(head.args, use.args, strict=True) if formal != actual]
    if Name.of(head.name).stem == "q" and any(map(_are_unlike, head.args, use.args)):
        return False  # q(μ) and q(τ) are two densities
    mentioned = names_in(fact.value)
    is_swapped = set(head.args) == set(use.args)  # a number for D(p ‖ q) says nothing of D(q ‖ p)
    is_constant_function = (len(head.args) == 1 or is_swapped) and not mentioned & names_in(head)
    return not formals or not (is_constant_function or any(map(is_particular, formals)))


def _are_unlike(first: Basic, second: Basic) -> bool:
    """Whether they are two variables, rather than two values of one, as x and y may be."""
    letters = {stem_of(each) for each in (first, second) if is_variable(each)}
    return len(letters) == 2 and not letters.isdisjoint(GREEK)


def _names_a_value(right: Expr, left: Expr) -> bool:
    """Σ x_i / n = m can only be read backwards."""
    is_statistic = left.has(Sum, Product, Term, AppliedUndef) and not left.has(Partial)
    return isinstance(right, Symbol) and right.name not in names_in(left) and is_statistic


def _is_total(expr: Expr) -> bool:
    """Σ θ_k or p + q: the left side of a constraint."""
    if isinstance(expr, Sum):
        return isinstance(expr.function, Indexed)
    return isinstance(expr, Terms) and all(is_variable(t.args[0] if isinstance(t, Minus) else t) for t in expr.args)
