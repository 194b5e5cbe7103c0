"""xᵀy, for two vectors whose entries the page uses, is the sum of x_i y_i: the one piece of matrix algebra read."""

from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.tree import Group, Run, Scripted, Tree, Word, run_of


def with_inner_products(tree: Tree, vocabulary: Vocabulary) -> Tree:
    if not any(isinstance(part, Run) and _first_pair(part.items, vocabulary) is not None for part in tree.walk()):
        return tree
    if isinstance(tree, Run) and (i := _first_pair(tree.items, vocabulary)) is not None:
        items = (*tree.items[:i], _summed(tree.items[i].children[0], tree.items[i + 1]), *tree.items[i + 2 :])
        return with_inner_products(run_of(items), vocabulary)

    return tree.with_children(with_inner_products(child, vocabulary) for child in tree.children)


def _first_pair(items: tuple[Tree, ...], vocabulary: Vocabulary) -> int | None:
    for i in range(len(items) - 1):
        match items[i : i + 2]:
            case (Scripted(base=Word(text=left), below=None, above=Word(text="⊤" | "T") as mark), Word(text=right)):
                is_transpose = mark.upright or mark.text == "⊤" or left == right
                if is_transpose and all(name.islower() and name in vocabulary.vectors for name in (left, right)):
                    return i
    return None


def _summed(left: Tree, right: Tree) -> Tree:
    span = left.span.through(right.span)
    index = Word(span, "i")
    items = (Scripted(span, base, index, None) for base in (Word(span, "∑"), left, right))
    return Group(span, "(", Run(span, tuple(items)), ")")
