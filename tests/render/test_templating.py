import pytest

from render.errors import RenderError
from render.formats.html import to_html
from render.formats.latex import to_latex
from render.formats.markdown import to_markdown
from render.formats.pdf import to_pdf
from render.prose import read_prose
from render.templating import require_templates

PAGE = read_prose("# Title\n\nText << 7 * 7 >>.")


def test_a_template_replaces_only_the_macros_that_it_defines(tmp_path):
    macro = "\ufeff<% macro Heading(heading) %>== << inline(heading.text) >> ==<% endmacro %>"
    (tmp_path / "markdown.jinja").write_text(macro, encoding="utf-8")
    assert to_markdown(PAGE, templates=tmp_path) == to_markdown(PAGE).replace("# Title", "== Title ==")


@pytest.mark.parametrize(("name", "write"), [("preamble.tex.jinja", to_latex), ("style.css.jinja", to_html)])
def test_an_included_template_can_be_replaced(name, write, tmp_path):
    (tmp_path / name).write_text("our own")
    assert "our own" in write(PAGE, templates=tmp_path)
    assert "our own" not in write(PAGE)


def test_an_edited_template_is_read_again(tmp_path):
    for word in ("first", "second"):
        (tmp_path / "preamble.tex.jinja").write_text(word)
        assert to_latex(PAGE, tmp_path).startswith(word)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("<% if %>", "Expected an expression"),
        ("<< heading.txet >>", "txet"),
        ("<< 1 / 0 >>", "division"),
        ("<< heading.__class__.__name__ >>", "unsafe"),
        ('<% include "../other" %>', "no template"),
    ],
)
def test_a_broken_template_is_named_with_its_line(fault, cause, tmp_path):
    (tmp_path / "html.jinja").write_text(f"<% macro Heading(heading) %>\n\n{fault}\n<% endmacro %>")
    with pytest.raises(RenderError, match=rf"html\.jinja, line 3: .*{cause}"):
        to_html(PAGE, templates=tmp_path)


def test_a_template_that_typst_refuses_is_quoted(tmp_path):
    (tmp_path / "typst.jinja").write_text("<% macro Heading(heading) %>#headnig[x]<% endmacro %>")
    with pytest.raises(RenderError, match=r"#headnig\[x\]"):
        to_pdf(PAGE, templates=tmp_path)


def test_templates_that_would_change_nothing_are_refused(tmp_path):
    with pytest.raises(RenderError, match=r"none of the templates: .*markdown\.jinja"):
        require_templates(tmp_path)
    (tmp_path / "markdown.jinja").write_text("{{ document }}")
    with pytest.raises(RenderError, match="none of the macros"):
        to_markdown(PAGE, templates=tmp_path)
