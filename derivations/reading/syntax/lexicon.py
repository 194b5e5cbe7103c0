"""The spellings of signs and words. Every spelling of one thing becomes one token."""

from derivations.terms.symbols import GREEK


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, others in table.items() for spelling in (meaning, *others.split())}


RELATIONS = _spellings({
    "=": r"== \eq",
    ":=": r"≔ ≜ ≝ ≡ \coloneqq \triangleq \equiv \defeq \doteq",
    "=:": r"≕ \eqqcolon",
    "∝": r"\propto \varpropto",
    "≈": r"≃ ≅ \approx \simeq \cong \approxeq",
    "<": r"\lt &lt;",
    ">": r"\gt &gt;",
    "≤": r"<= ⩽ ≦ \le \leq \leqslant \leqq",
    "≥": r">= ⩾ ≧ \ge \geq \geqslant \geqq",
    "≠": r"\ne \neq",
    "~": r"∼ \sim",
    "∈": r"\in",
    "∉": r"\notin",
    "→": r"-> \to \rightarrow \longrightarrow \downarrow \uparrow",
})  # fmt: skip
CONNECTIVES = _spellings({
    "⇒": r"=> ⟹ \Rightarrow \Longrightarrow \implies \therefore ∴",
    "⇔": r"<=> ⟺ \Leftrightarrow \Longleftrightarrow \iff",
    "∀": r"\forall",
})  # fmt: skip
SIGNS = RELATIONS | CONNECTIVES | _spellings({
    "+": "", "-": "− – ‐ ‑ —", "/": r"÷ ∕ ⁄ \div", "^": "**", "_": r"\_", "!": "", "%": r"\%", "'": r"′ ’ \prime",
    "*": r"∗ \ast \star \*", "·": r"⋅ ∙ • × \cdot \times \bullet \centerdot",
    ",": "、", ";": "", ":": r"\colon", ".": "。",
    "…": r"⋯ \ldots \cdots \dots \dotsc \dotsb \dotsm ⋮ \vdots ⋱ \ddots",
    "|": r"\vert", "∣": r"\mid", "‖": r"∥ \| \Vert \parallel \lVert \rVert", "∩": r"\cap",
    r"\lvert": "", r"\rvert": "",
    "(": r"\lparen", ")": r"\rparen", "[": r"\lbrack", "]": r"\rbrack", "{": "", "}": "",
    r"\{": r"\lbrace", r"\}": r"\rbrace", "⟨": r"\langle", "⟩": r"\rangle",
    "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac", r"\binom": r"\dbinom \tbinom",
    r"\over": "", r"\choose": "", r"\sqrt": "√", r"\underset": "", r"\overset": r"\stackrel", "∫": r"\int",
    r"\hat": r"\widehat", r"\bar": r"\overline", r"\tilde": r"\widetilde", r"\cal": r"\mathcal \mathscr",
})  # fmt: skip
BRACKETS = {
    "(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", r"\lvert": r"\rvert",
    r"\left.": r"\rvert", r"\cases": r"\endcases", r"\matrix": r"\endmatrix",
}  # fmt: skip
CLOSERS = frozenset(BRACKETS.values())
COMBINING_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}

LETTERS = {
    **{f"\\{name}": name for name in GREEK},
    **{f"\\var{name}": name for name in GREEK},
    **{letter: name for name, letter in GREEK.items()},
}
WORDS = _spellings({
    "∑": r"\sum", "∏": r"\prod", "∂": r"\partial", "∞": r"\infty", "𝕀": "𝟙", "ℝ": "", "ℕ": "", "ℤ": "",
    "∇": r"\nabla", "⊤": r"\top \intercal",
}) | {f"\\{name}": name for name in ("sup", "inf", "argmax", "argmin", "cot", "sgn", "erf")} | {
    r"\det": "det", r"\tr": "tr", r"\Tr": "Tr", r"\diag": "diag",
    r"\E": "E", r"\Var": "Var", r"\Cov": "Cov",
    "𝔼": "E", "ℙ": "P", r"\Pr": "P", r"\lim": "lim", r"\arg": "arg",
}  # fmt: skip
ABBREVIATIONS = {r"\iint": "∫∫", r"\iiint": "∫∫∫", r"\dd": r"\mathrm{d}", "ᵀ": "^⊤"}
MARGINS = ("•", "+", "*")  # in a subscript, these stand where an index was summed out
BLACKBOARD = {"I": "𝕀", "1": "𝕀", "R": "ℝ", "N": "ℕ", "Z": "ℤ", "V": "Var"}
INFINITY = frozenset({"oo", "inf", "Inf", "infty", "infinity"})

# These are words even where a letter is a name, since people often leave out the backslash.
FUNCTION_WORDS = frozenset({
    "log", "ln", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan", "arcsin", "arccos", "max", "min",
})  # fmt: skip
# These are words before a bracket.
CALLED_WORDS = frozenset({
    "Pr", "Var", "var", "Cov", "cov", "corr", "sd", "SD", "se", "SE", "MSE", "KL", "bias", "mean", "mode", "median",
    "logit", "sqrt", "abs", "erf", "erfc", "sgn", "sign", "det", "tr", "Tr", "trace", "diag",
})  # fmt: skip
# These are commands even without their backslash.
UNESCAPED = frozenset({"sum", "prod", "frac", "cdot", "infty", "lim", *(name for name in GREEK if len(name) > 3)})
PLAIN_FUNCTION_WORDS = FUNCTION_WORDS | {"sqrt", "abs", "atan", "asin", "acos"}
PROSE_WORDS = frozenset({
    "and", "or", "if", "for", "where", "with", "since", "so", "then", "because", "otherwise", "when", "as", "on",
    "else", "elsewhere", "let", "put", "setting", "writing", "define",
})  # fmt: skip

# In the conditions of cases.
IN_ENGLISH = {"若": "if", "如果": "if", "且": "and", "或": "or", "만약": "if", "그리고": "and", "또는": "or"}
OTHERWISE = ("其他", "其它", "否则", "그 외", "그외", "그 밖에", "기타")
CONSTANT = ("常数", "常數", "상수")
GAPS = _spellings({r"\\": r"\cr \newline", r"\quad": r"\qquad &&"})
BOLD_FONTS = frozenset({r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\vec", r"\bold", r"\mathbfit"})
UPRIGHT_FONTS = ("mathrm", "operatorname", "mathop", "mathit", "mathsf", "mathtt")
TEXT_FONTS = ("text", "textrm", "textit", "textbf", "textsf", "texttt", "textnormal", "mbox")
UNSEEN = frozenset({
    r"\,", r"\;", r"\:", r"\!", r"\>", r"\thinspace", r"\negthinspace", r"\enspace", r"\space", r"\allowbreak",
    r"\limits", r"\nolimits", r"\displaystyle", r"\textstyle", r"\scriptstyle", r"\smash", r"\strut", r"\mathstrut",
    r"\nonumber", r"\notag", r"\qed", r"\qedhere", r"\square", r"\blacksquare", r"\underline", r"\cancel", r"\bcancel",
    r"\rm", r"\bf", r"\it", r"\mathrm", r"\mathit", r"\mathsf", r"\mathop", r"\operatorname", r"\middle",
    *(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")),
})  # fmt: skip
# How many arguments are dropped with the command, and whether the braces of the next one are dropped too.
DECORATIONS = {
    **dict.fromkeys((r"\tag", r"\label", r"\color", r"\hspace", r"\vspace"), (1, False)),
    **dict.fromkeys((r"\phantom", r"\hphantom", r"\vphantom", r"\eqref", r"\ref"), (1, False)),
    **dict.fromkeys((r"\textcolor", r"\overset"), (1, True)),
    **dict.fromkeys((r"\boxed", r"\mathrel", r"\mathbin", r"\lefteqn", r"\substack"), (0, True)),
    **dict.fromkeys((r"\alert", r"\structure", r"\uncover", r"\visible", r"\onslide"), (0, True)),
    **dict.fromkeys((r"\eqalign", r"\displaylines"), (0, True)),
}
