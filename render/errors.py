"""The one way in which writing a document can fail without a bug."""


class RenderError(ValueError):
    """A formula, font, template or package is at fault. The message says which, in one line."""

    @classmethod
    def for_formula(cls, latex: str, cause: str) -> "RenderError":
        shown = " ".join(latex.split())
        return cls(f"cannot typeset ${shown if len(shown) < 120 else shown[:120] + '…'}$: {cause}")
