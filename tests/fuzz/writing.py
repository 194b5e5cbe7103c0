"""The two ways in which input is made: grown from a grammar, or damaged from input that is good."""

import re

from hypothesis import strategies as st

words = str.split

MARKUP = words(r"""
    $ $$ \[ \] \( { } ( ) [ ] ^ _ & \\ \ , ; : = < | ! ' " ~ # % ` ``` > * - . ... 0 ² ٣ ½ ∑ ̂ \left \right. / + ≈ ± ⇒ √
    \text{ \end{align} \begin{align} \begin{cases} \def\a#1{#1} \a \newcommand{\b}[1][]{ \let \input{a} ᵀ ⁻¹ ₁ ∞ ， （
    \section{ \tag \quad <!-- \over \hat \bar \frac \sum \mid \sim \dots ^T ^{-1} 1e999 1e-999 10^{99} 1/0 0/0 nan oo
""")
MARKUP += ["\n", "\n\n", "    ", "\t", "\xa0", "\u200b", "\u2028", " and ", " or ", "9" * 400]
_PIECE = re.compile(r"\\?[A-Za-z]+|[0-9.]+|.", re.DOTALL)
_OPERAND = re.compile(r"[A-Za-z]|[0-9.]+|\\(?:theta|lambda|mu|sigma)")


def one_in(count):
    return st.sampled_from([False] * (count - 1) + [True])


class Grammar:
    """In a form, each @ stands for an atom or another form, and ␣ for a space."""

    def __init__(self, atoms, forms):
        self.atoms, self.forms = st.sampled_from(words(atoms)), st.sampled_from(words(forms))

    def _filled(self, draw, form, depth):
        def part(_):
            is_leaf = not depth or draw(one_in(depth + 1))
            return draw(self.atoms) if is_leaf else self._filled(draw, draw(self.forms), depth - 1)

        return re.sub("@", part, form.replace("␣", " "))

    def grown(self, forms=("@",), depth=2):
        return st.composite(lambda draw: self._filled(draw, draw(st.sampled_from(forms)), depth))()

    @st.composite
    def grafted(draw, self, texts):
        """Still well formed, since only a name or a number gives way to an expression."""
        pieces = _PIECE.findall(draw(texts))
        if places := [place for place, piece in enumerate(pieces) if _OPERAND.fullmatch(piece)]:
            for place in draw(st.lists(st.sampled_from(places), min_size=1, max_size=2)):
                pieces[place] = draw(self.grown(depth=1))
        return "".join(pieces)


@st.composite
def damaged(draw, texts):
    """With a few pieces dropped, replaced, copied from elsewhere or repeated many times."""
    pieces = _PIECE.findall(draw(texts))
    for _ in range(draw(st.sampled_from([1, 1, 2, 3]))):
        start, source = (draw(st.sampled_from(range(len(pieces) + 1))) for _ in range(2))
        copied = pieces[source : source + draw(st.sampled_from([1, 2, 3, 6]))]
        markup = [draw(st.sampled_from(MARKUP))]
        new = draw(st.sampled_from([[], markup, markup, copied, copied, copied * 30]))
        pieces[start : start + draw(st.sampled_from([0, 1, 2]))] = new
    return "".join(pieces)


def varied(grammar, forms, good, depth=2):
    grown, good = grammar.grown(forms, depth), st.sampled_from(good)
    return st.one_of(grown, grammar.grafted(good), damaged(good), damaged(grown))
