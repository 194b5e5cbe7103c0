import pytest

from derivations.errors import InputError
from derivations.reading.data import rows
from derivations.reading.data.examples import Examples, read_case, read_table

MAIL = Examples("kind", ("free", "red ink"), ("spam", "work"), (bytes([1, 0]), bytes([0, 0])))


@pytest.mark.parametrize(
    "text",
    [
        "kind,free,red ink\nspam,1,0\nwork,0,0",
        "free, red ink, kind\nYes, no, spam\nNO, no, work\n",
        "\ufeffsep=;\nkind;free;red ink\nspam;1,0;0,0\nwork;0;0",
        "kind\tfree\tred ink\nspam\tTRUE\tFALSE\nwork\tFALSE\tFALSE",
        '"","kind","free","red ink"\n"1","spam",1,0\n"2","work",0,0',
        ",kind,free,red ink\n0,spam,1,0\n3,work,0,0",
        '"kind" "free" "red ink"\n"1" "spam" 1 0\n"2" "work" 0 0',
        "name,kind,free,red ink\nAna,spam,1,0\nBo,work,0,0",
        "Nr;kind;free;red ink\n1;spam;1;0\n2;work;0;0",
        "My mail,,,\n,,,\nkind,free,red ink,\nspam,1.0,0.0,\n,,,\nwork,0,0,\n",
        "| kind | free | red ink |\n| --- | :-: | --- |\n| spam | 1 | 0 |\n| work | 0 | 0 |",
        'kind  free  "red ink"\nspam  1     0\n# a comment\nwork  0     0',
        "```csv\nkind,free,red ink\nspam,1,0\nwork,0,0\n```",
        "kind，free，red ink\nspam，１，０\nwork，０，０",
    ],
)
def test_a_table_as_people_save_it(text):
    assert read_table(text) == MAIL


def test_names_stay_text():
    table = read_table('类别,"a, b",x^2\n스팸,1,0\n"<b>$5 & 10%",0,1')
    assert (table.features, table.classes) == (("a, b", "x^2"), ("스팸", "<b>$5 & 10%"))


def test_a_binary_class_is_found_by_its_heading_or_named():
    assert read_table("u,Label\n1,yes\n1,no").classes == ("yes", "no")
    assert read_table("ill,fever\n1,1\n0,1", "ill").features == ("fever",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class,u\nA,1\nB,2", r"'u' cannot be '2' \(line 3\)"),
        ("kind,u,v\nA,1,1\n\nB,,1", r"'u' has no value \(line 4\)"),
        ("class,u\nA,1\n#N/A,0\nB,0", r"class is missing \(line 3\)"),
        ("class,u\nA,1\nNA,0\nB,0", r"class is missing \(line 3\)"),
        ("class,u\nA,1\nB,NaN\nB,0", r"'u' has no value \(line 3\)"),
        ("who,ill,u\nAna,1,1\nBo,0,1\nCy,1,0", "'who' seems to name the examples"),
        ("Nr;u;ill\n1;1;0\n2;0;1\n3;1;1", "class: NAME"),
        ("class,u\nA,1\n,0", r"class is missing \(line 3\)"),
        ("class,u\nA,1\nB,0,1", "line 3 has 3 values, but the heading on line 1 has 2"),
        ("class,u,v\nA,1,1\nB,0", "line 3 has 2 values"),
        ("A,1,0\nB,0,1", "line 1 holds an example"),
        ("class,u,u\nA,1,1\nB,0,1", r"two columns are named 'u' \(line 1\)"),
        ("class,,v\nA,1,1\nB,0,1", "column 2 has no name"),
        ("class,u\nSpam,1\nspam,0", r"'spam' \(line 3\) is nearly 'Spam'"),
        ("class,u\nspam,1\nｓｐａｍ.,0", "is nearly 'spam'"),
        ("ill,fever\n1,1\n0,1", "class: NAME"),
        ("kind,colour,u\nA,red,1\nB,blue,0", "'kind' and 'colour'"),
        ("class,u\nA,1\nA,0", "at least two"),
        ("class,u", "no examples"),
        ("", "needs a class column"),
        (",,", "needs a class column"),
    ],
)
def test_a_bad_table_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        read_table(text)


@pytest.mark.parametrize("text", ["1, 0", "(yes no)", "red ink = no, free = yes", "free=1 red ink=0"])
def test_a_case_in_order_or_by_name(text):
    assert read_case(text, MAIL.features) == (True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1", "has 1 values"),
        ("1, maybe", "'red ink' cannot be 'maybe'"),
        ("free=1", "no value for 'red ink'"),
        ("fre=1", "did you mean free"),
        ("free=1, free=0", "twice"),
        ("free=1, red ink", "NAME=VALUE"),
    ],
)
def test_a_bad_case_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        read_case(text, MAIL.features)


@pytest.mark.parametrize("heading", ["id,class,u,v", ",class,u,v", "name,class,u,v"])
def test_a_table_is_the_same_however_it_is_cut_into_pieces(monkeypatch, heading):
    names = (f"pupil{n}" if heading.startswith("name") else n for n in range(200))
    body = "".join(f'{name},"{"AB"[n > 150]}\nb",{n % 2},{"yes" if n % 3 else "no"}\n' for n, name in enumerate(names))
    whole = read_table(text := f"{heading}\n{body}")
    monkeypatch.setattr(rows, "_PIECE", 100)
    assert read_table(text) == whole
    assert whole.counts == ((151, 75, 100), (49, 25, 33))
    with pytest.raises(InputError, match=r"'v' cannot be '2' \(line 402\)"):
        read_table(f"{text}200,A b,1,2")


def table_text(examples, features, classes):
    heading = "".join(f",f{j}" for j in range(features))
    return f"class{heading}\n" + "".join(f"c{n % classes}{',1' * features}\n" for n in range(examples))


@pytest.mark.parametrize(
    ("shape", "larger", "message"),
    [
        ((100_000, 1, 2), (100_001, 1, 2), "100,000 examples"),
        ((2, 1000, 2), (2, 1001, 2), "1,000 features"),
        ((300, 1, 100), (300, 1, 101), "100 classes"),
    ],
)
def test_the_largest_table(shape, larger, message):
    table = read_table(table_text(*shape))
    assert (len(table.rows), len(table.features), len(table.classes)) == shape
    with pytest.raises(InputError, match=message):
        read_table(table_text(*larger))


def test_too_many_examples_are_refused_before_they_are_read():
    with pytest.raises(InputError, match="100,000 examples"):
        read_table(table_text(100_001, 20, 2).replace("c1,1", "c1,7", 1))


def test_titles_remarks_and_blank_lines_count_as_no_examples():
    text = "Mail\n\n" + table_text(100_000, 2, 2).replace("\nc1", "\n\n# a remark\n,,\nc1", 3)
    assert len(read_table(text).rows) == 100_000
