"""The model that a page states: which variables are drawn from what, and which of them form a sample."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from sympy import Expr, Indexed, Symbol

from derivations.checking.page.declarations import Declarations, is_marked_iid
from derivations.checking.page.heads import is_variable
from derivations.checking.page.laws import Laws
from derivations.checking.page.outline import Outline, Statement
from derivations.checking.page.register import Register
from derivations.checking.prose.distributions import family_of
from derivations.checking.prose.lexicon import Kind, pattern
from derivations.checking.prose.names import is_dots, letter_of
from derivations.checking.prose.sentences import Sentence
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.symbols import name_of

_MOST_SENTENCES = 200  # for which a model is trusted


class PageModel:
    def __init__(self, outline: Outline, laws: Laws, declarations: Declarations) -> None:
        self._text, self._laws, self._declarations = outline.text, laws, declarations
        self._sentences = [sentence for sentence, _ in outline.sentences]
        self._sizes: Register[str, tuple[Statement, Symbol]] = Register()
        for dots, last in pairwise(outline.statements):
            spelling = [word for word in last.operands[0].spelling if word not in ("{", "}")]
            if is_dots(dots.operands[0].side) and len(spelling) == 3 and spelling[1] == "_" and spelling[2].isalpha():
                self._sizes.add(spelling[0].lower(), last, (last, Symbol(spelling[2])))

    def samples(self, at: Statement) -> set[str]:
        """The letters whose entries are independent, or are so given the parameters of their distribution."""
        stated = (each for each in self._declarations.independences(at) if each.is_sample)
        letters = {letter_of(member) for each in stated if each.kind is Kind.INDEPENDENT for member in each.members}
        draws = self._laws.latest_draws(at).values()
        entries = (draw.exprs[0] for draw in draws if is_marked_iid(draw, self._text))
        return letters | {name_of(entry) for entry in entries if isinstance(entry, Indexed)}

    def size_of(self, name: str, at: Statement) -> Symbol | None:
        """The n of x_1, …, x_n."""
        listed = self._sizes.seen_from(at, name.lower())
        count = bisect_right(listed, at.position, key=lambda pair: pair[0].position)
        return listed[count - 1][1] if count else None

    def sizes(self, at: Statement) -> set[Symbol]:
        return {size for letter in self.samples(at) if (size := self.size_of(letter, at))}

    def is_superseded(self, stated: Statement, at: Statement) -> bool:
        """Whether words in between may have brought in another model: "now take the geometric case"."""
        first, last = (bisect_left(self._sentences, s.start, key=lambda it: it.span.end) for s in (stated, at))
        between = self._sentences[first + 1 : last + 1]
        if len(between) > _MOST_SENTENCES:
            return True
        known = {*self._families_in(stated.sentence), *self._families_drawn_beside(stated, at)}
        data = (s for s in between if not any(pattern(p).search(s.span.of(self._text)) for p in ("posterior", "prior")))
        if any(family not in known for sentence in data for family in self._families_in(sentence)):
            return True
        return at.is_apart_from(stated) and any(self._introduces(sentence, stated.exprs[0]) for sentence in between)

    def is_redrawn(self, stated: Statement, at: Statement) -> bool:
        """Whether a variable that had a distribution at the one statement has been given another by the other."""
        pairs = ((self._laws.draw_of(name, stated), new) for name, new in self._laws.latest_draws(at).items())
        return any(old and old.operands[1].spelling != new.operands[1].spelling for old, new in pairs)

    def described(self, draw: Statement) -> str:
        """The statement as it was understood."""
        if draw.signs[0].sign != "~":
            return " = ".join(map(spelt, draw.exprs))
        variate = draw.exprs[0]
        laws = self._laws.of(name_of(variate), draw) if is_variable(variate) else []
        if not laws or laws[0].family is None:
            return ""
        own = {parameter.name for parameter in laws[0].family.parameters}
        arguments = (f"{role} = " * (role not in own) + spelt(value) for role, value in laws[0].arguments.items())
        law = f"{spelt(variate)} ~ {laws[0].family.name}({', '.join(arguments)})"
        return str(words("how.independently", law=law)) if name_of(variate) in self.samples(draw) else law

    def _families_in(self, sentence: Sentence) -> Iterator[str]:
        return (family.name for word in sentence.words if (family := family_of(word, self._text)))

    def _families_drawn_beside(self, stated: Statement, at: Statement) -> Iterator[str]:
        laws = self._laws.latest(at)
        return (law.family.name for draw, law in laws if law.family and draw.section == stated.section)

    @staticmethod
    def _introduces(sentence: Sentence, variable: Expr) -> bool:
        """As "let X be the number of trials" does."""
        name = name_of(variable).lower() if isinstance(variable, Symbol | Indexed) else ""
        pairs = pairwise(sentence.words)
        return any(verb.kind is Kind.BE and name in (letter_of(n).lower() for n in word.names) for word, verb in pairs)
