"""The vocabulary that some formulas imply by how they use their names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import astuple, replace
from sympy import Expr, Symbol

from derivations.reading.formulas.matrices import matrices_in
from derivations.reading.formulas.meaning import meaning
from derivations.reading.names.applications import MOMENTS, PROBABILITIES, unprimed
from derivations.reading.names.dots import has_dots
from derivations.reading.names.limits import bound
from derivations.reading.names.names import STEPS, is_name, label_of, raised_step, spelling
from derivations.reading.names.operators import is_ranged, written_indices
from derivations.reading.names.vocabulary import ParserState, Vocabulary
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import (
    Group,
    Integration,
    Listing,
    Negated,
    Number,
    Relation,
    Run,
    Scripted,
    Series,
    Tree,
    Word,
    factors_of,
    items_of,
    run_of,
    scripts_of,
    word_of,
)

# These are called without being functions of their arguments' values.
_OPERATORS = frozenset({*PROBABILITIES, *MOMENTS, "B", "Gamma"})


class Usage(Struct, frozen=True):
    """How some formulas use their names. Usages add up, so text that many exercises share is read once."""

    indices: frozenset[str]
    subscripted: frozenset[tuple[str, frozenset[str]]]  # each name, with the letters below it
    listed: frozenset[str]  # x in x_1, …, x_n
    functions: frozenset[str]
    variables: frozenset[str]
    steps: frozenset[tuple[str, str]]  # θ and t in θ^{(t)}
    integrated: frozenset[Tree]
    applied: frozenset[str]
    alone: frozenset[str]
    senses_of_pi: frozenset[str]
    limits: tuple[tuple[str, Tree, Tree], ...]
    with_matrices: tuple[Tree, ...]  # the formulas that may have one

    @classmethod
    def of(cls, trees: Sequence[Tree], left_sides: Iterable[Tree]) -> "Usage":
        """``left_sides`` are the trees that start a chain: f(x) there makes f a function."""
        parts = [part for tree in trees for part in tree.walk()]
        heads = (head for tree in left_sides if (head := _called(tree)) and word_of(head) not in MOMENTS)
        applied, alone = _calls(parts)
        unknown = Vocabulary()
        return cls(
            indices=unknown.indices.union(*(written_indices(part) for part in parts if is_ranged(part))),
            subscripted=frozenset(_subscripted(parts)),
            listed=frozenset(_listed(parts)),
            functions=frozenset(map(spelling, heads)),
            variables=frozenset(name for tree in trees for name in _variables(tree)),
            steps=frozenset((word_of(p), word_of(raised_step(p))) for p in parts if word_of(p) not in ("", "e")),
            integrated=frozenset(part.variable for part in parts if isinstance(part, Integration)),
            applied=applied,
            alone=alone,
            senses_of_pi=frozenset(_senses_of_pi(parts)),
            limits=tuple(dict.fromkeys(_limits(parts))),
            with_matrices=tuple(tree for tree in trees if matrices_in([tree], unknown)),
        )

    def __add__(self, other: "Usage") -> "Usage":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Usage(*(ours + theirs if isinstance(ours, tuple) else ours | theirs for ours, theirs in pairs))


def vocabulary_of(usages: Sequence[Usage]) -> Vocabulary:
    usage = sum(usages[1:], usages[0])
    ranks = frozenset((name, len(letters)) for name, letters in usage.subscripted if letters <= usage.indices)
    # f'(x) = ... beside f(x) = ... is a claim about a derivative, and defines nothing.
    derived = {name for name in usage.functions if unprimed(name)[1] and unprimed(name)[0] in usage.functions}
    functions = usage.functions - derived - _OPERATORS
    ranges = dict(_ranges(usage))
    sizes = {index: last.name for index, (_, last) in ranges.items() if isinstance(last, Symbol)}
    categories = [pair for pair in sizes.items() if pair[0] == "k"] or [p for p in sizes.items() if p[1] in ("k", "K")]
    is_a_chance = "probability" in usage.senses_of_pi
    vocabulary = Vocabulary(
        symbols=usage.variables - functions - {"e", "pi"} | ({"pi"} if is_a_chance else set()),
        overloaded=frozenset({"pi"} if len(usage.senses_of_pi) > 1 else ()),
        indices=usage.indices,
        vectors=usage.listed.union(name for name, _ in ranks) - {""},
        ranks=ranks,
        functions=functions,
        ranges=ranges,
        categories=categories[0] if categories else ("k", "K"),
        called=usage.applied - usage.alone - {""},
        iterates=frozenset(name for name, step in usage.steps if step in usage.indices | STEPS),
        integrated=frozenset(map(spelling, usage.integrated)) - {""},
    )
    return replace(vocabulary, matrices=matrices_in(usage.with_matrices, vocabulary))


def _calls(parts: list[Tree]) -> tuple[frozenset[str], frozenset[str]]:
    """The names that are applied to a lone name, as q is in q(x), and those that stand without brackets.

    Γ is a function if it is ever applied to anything.
    """
    calls = [(a, b) for part in parts for a, b in pairwise(factors_of(part)) if isinstance(scripts_of(b).base, Group)]
    heads = {a.span.start for a, _ in calls}
    scripts = {id(part.base) for part in parts if isinstance(part, Scripted)}
    alone = {spelling(p) for p in parts if word_of(p) and id(p) not in scripts and p.span.start not in heads}
    applied = {
        spelling(a) for a, b in calls if isinstance(b, Group) and is_name(a) and is_name(b.content) and b.opener == "("
    }
    return frozenset(applied | ({"Gamma"} & {word_of(a) for a, _ in calls})), frozenset(alone - {"Gamma"})


def _senses_of_pi(parts: list[Tree]) -> Iterator[str]:
    """π is a probability in 1 - π, π < 1, π = 0.4 and π̂, and is the constant in 2π."""
    for part in parts:
        match part:
            case Word(text="pihat") | Series(terms=(Number(digits="1"), Negated(operand=Word(text="pi")))):
                yield "probability"
            case Relation(sides=sides, signs=signs):
                links = zip(sides, signs, sides[1:], strict=False)
                yield from ("probability" for link in links if _holds_pi_below_one(*link))
            case Run(items=items):
                pairs = ((a, b) for a, b in pairwise(items) if isinstance(b, Word) and b.text == "pi")
                yield from ("constant" for a, _ in pairs if isinstance(a, Number) and a.digits == "2")


def _holds_pi_below_one(left: Tree, sign: str, right: Tree) -> bool:
    match left, right:
        case (Word(text="pi"), Number(digits=digits)) | (Number(digits=digits), Word(text="pi")):
            return digits.startswith(("0.", ".")) or (digits == "1" and sign != "=")
    return False


def _subscripted(parts: list[Tree]) -> Iterator[tuple[str, frozenset[str]]]:
    for part in parts:
        if (below := scripts_of(part).below) and not is_ranged(part):
            yield word_of(part), frozenset(word_of(factor) for item in items_of(below) for factor in factors_of(item))


def _listed(parts: list[Tree]) -> Iterator[str]:
    """The names that take several subscripts in a list with dots."""
    for part in parts:
        if isinstance(part, Listing | Series | Run) and has_dots(part.children):
            entries = {(word_of(entry), below) for entry in part.walk() if (below := scripts_of(entry).below)}
            yield from (name for name, count in Counter(name for name, _ in entries).items() if count > 1)


def _called(tree: Tree) -> Tree | None:
    match factors_of(tree):
        case (Word(text="log" | "ln"), head, group):
            return _called(run_of((head, group)))
        case (head, Group(opener="(", content=content)) if is_name(head) and all(map(_is_formal, items_of(content))):
            return None if isinstance(content, Listing) and "|" in content.separators else head
    return None


def _is_formal(tree: Tree) -> bool:
    """A name, or a variance written as σ²."""
    base, _, above = scripts_of(tree)
    return is_name(tree) or (is_name(base) and above is not None and label_of(above) == "2")


def _variables(tree: Tree) -> Iterator[str]:
    """The bare names that take part in arithmetic, and so are neither functions nor whole vectors."""
    if isinstance(tree, Run):
        items = (*tree.items, tree.items[-1])
        operands = [a for a, b in pairwise(items) if a is b or not isinstance(scripts_of(b).base, Group)]
    else:
        operands = [] if isinstance(tree, Listing | Group | Scripted) else tree.children
    for operand in operands:
        base, below, _ = scripts_of(operand)
        if isinstance(base, Word) and below is None and not base.upright:
            yield base.text
    for child in tree.children:
        yield from _variables(child)


def _limits(parts: list[Tree]) -> Iterator[tuple[str, Tree, Tree]]:
    for part in parts:
        match part:
            case Scripted(below=Relation(sides=(Word(text=name), first), signs=("=",)), above=Tree() as last):
                if is_ranged(part):
                    yield name, first, last
            case Integration(below=Tree() as first, above=Tree() as last, variable=Word(text=name)):
                yield name, first, last


def _ranges(usage: Usage) -> Iterator[tuple[str, tuple[Expr, Expr]]]:
    """The limits of each index or variable of integration, where all that are written agree."""
    found: dict[str, set[tuple[Tree, Tree]]] = {}
    for name, first, last in usage.limits:
        found.setdefault(name, set()).add((first, last))
    integrated = set(map(word_of, usage.integrated))
    state = ParserState(meaning, Dialect.LATEX, Vocabulary())
    for name, ((first, last), *others) in found.items():
        with suppress(ReadingError):
            ends = bound(first, state), bound(last, state)
            # The ends of one integral, such as 0 and x, say nothing of another unless they are numbers.
            if not others and (name not in integrated or all(end.is_number for end in ends)):
                yield name, ends
