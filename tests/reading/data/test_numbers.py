import pytest
from sympy import Rational, pi, sqrt

from derivations.errors import InputError
from derivations.reading.data.counts import read_counts
from derivations.reading.data.numbers import read_list, read_number

VALUES = (Rational(3, 2), -2, Rational(1, 4))


def test_numbers_are_exact():
    texts = ["0.1", "-.5", "2/6", "1e-3", "−2", "pi", "sqrt(2)", r"\frac{1}{3}", "5%"]
    tenth, third = Rational(1, 10), Rational(1, 3)
    expected = [tenth, -5 * tenth, third, tenth**3, -2, pi, sqrt(2), third, tenth / 2]
    assert [read_number(text) for text in texts] == expected


@pytest.mark.parametrize(
    "text", ["", "x", "1/0", "oo", "sqrt(-1)", "2024-01-02", "1e99999", "9^9^9", "1,5", "1½", "1.5(2)"]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        read_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,0.25",
        " 1.5 -2\t1 / 4 ",
        "1.5; -2; .25;",
        "[1.5, -2, 0.25]",
        "x <- c(1.5, -2, 2.5e-1)",
        "1.5, -2,\n0.25",
        "\ufeffWaiting times\r\n\r\nminutes\r\n1.5\r\n-2\r\n0.25\r\n\r\n",
        "x\n\n1.5\n\n-2\n\n0.25\n",
        "x\n1.5\n# a pause\n-2\n0.25",
        "Week 3, lab\nid x\n1 1.5\n2 -2\n3 0.25",
        '"x"\n"1" 1.5\n"4" -2\n"9" 0.25\n',
        '"x"\n"Ana",1.5\n"Bo",-2\n"Cy",0.25\n',
        "      x\n1  1.50\n2 -2.00\n3  0.25\n",
        "0    1.50\n1   -2.00\n5    0.25\nName: x, dtype: float64\n",
        "sep=;\nx\n1,5\n-2\n0,25",
        '"x",\n"1.5",\n"-2",\n"0.25",\n',
        '"","x"\n"1",1.5\n"2",-2\n"3",0.25\n',
        '"";"x"\n"1";1,5\n"2";-2\n"3";0,25\n',
        ",x\n4,1.5\n0,-2\n17,0.25\n",
        ",0\n0,1.5\n1,-2\n2,0.25\n",
        "\tx\n0\t1,5\n1\t-2\n2\t0,25",
        ";0\n0;1,5\n1;-2\n2;0,25\n",
        '"",0\n0,1.5\n1,-2\n2,0.25\n',
        "[1]  1.50 -2.00  0.25\n",
        " [1]  1.50 -2.00\n [3]  0.25\n",
        "array([ 1.5 , -2.  ,\n        0.25], dtype=float32)",
        "[np.float64(1.5), np.int64(-2), np.float64(0.25)]",
        "| x |\n|--:|\n| 1.5 |\n| -2 |\n| 0.25 |\n",
        "x\n150,0%\n-200%\n25,0 %\n",
        "x\n1,5\n-2\n0,25\n",
        '"1,5"\n-2\n"0,25"',
        "1,5; -2; 0,25",
        'Waiting times\n""\nx\n1.5\n-2\n0.25',
        "```csv\n１．５\n-2\n0.25\n```",
        "# measured twice\n1.5，−2，0.25",
    ],
)
def test_spellings_of_one_list(text):
    assert read_list(text) == VALUES


@pytest.mark.parametrize(
    "text", ["[1,2,0],[0,1,2]", "(1,2,0) (0,1,2)", "[[1, 2, 0], [0, 1, 2]]", "1,2,0;0,1,2", "a;b;c\n1;2;0\n0;1;2"]
)
def test_spellings_of_rows(text):
    assert read_list(text) == ((1, 2, 0), (0, 1, 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no numbers"),
        ("1,5\n2,5", "one number or two"),
        ("x\n1,000\n2,500", "thousands or decimals"),
        ("1,,2", "missing"),
        ('x\n""\n2', "missing (line 2)"),
        ('x\n1\n""\n2', "missing (line 3)"),
        ("x\n#DIV/0!\n2", "(line 2)"),
        ("x\nabout 0.8\n2", "line 2 mixes"),
        ("1,NA,2", "missing (value 2): the cell holds NA"),
        ("NA\n1\n2", "missing (line 1)"),
        ("x\n1\nNaN\n2", "missing (line 3)"),
        ("x\n1\n#N/A\n2", "missing (line 3)"),
        ("x\n1\n\n2\n3", "missing (line 3): the row is blank"),
        ("x\n\n1\n2", "missing (line 2)"),
        ("x,\n1,\n,\n2,\n3,", "missing (line 3)"),
        ('x\n1\n2\n""\n', "missing (line 4)"),
        ("0\n4.5\n6.25\n3.0\n", "the heading that pandas gives"),
        ("0\n4,5\n6,25\n3,05\n", "the heading that pandas gives"),
        ("0,1\n4.5,2\n6.25,3\n", "the heading that pandas gives"),
        ("x;y\n1.200;3,5\n4;5", "1.200 has a point"),
        ("x\n1\nfoo\n2", "(line 3)"),
        ("[1,2],[3]", "row 2 has 1"),
        ("a,b\n1,2\n3,\n", "missing (line 3, column 'b')"),
        (",x\n0,1.5\n1,\n2,3.5", "missing (line 3)"),
        (",x\n0,1,5\n1,2", "line 2 has 3"),
        (",x\n0,1\n2", "line 3 has 1"),
        ("0,1.5\n1,\n2,2.5\n", "missing (line 2)"),
        ("1\t3\n2\t7\n\t10\n", "missing (line 3)"),
        ("   0  1\n0  3  2\n1  1  4", "seems to number the rows"),
        ("x\n7\n#NV\n8\n", "(line 3)"),
        ("x\n7\n#¡DIV/0!\n8\n", "(line 3)"),
        ("value,count\nabout 0,3\n1,7", "line 2 mixes"),
        ("x\nabsent\n7\n8\n", "'absent' is not a number"),
        ("x\nWAHR\nFALSCH\n", "'WAHR' is not a number"),
        ("x\n1.200\n950,5\n", "1.200 has a point"),
        ("x\n1 200\n950\n", "1 200 may be one number or several"),
        ("x\n1 1/2\n2\n", "1 1/2 may be one number or several"),
        ("a,b,c,Total\n1,2,3,6\n", "'Total' would be read as data"),
    ],
)
def test_doubtful_lists_are_refused(text, message):
    with pytest.raises(InputError) as caught:
        read_list(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("text", ["0 1 1\n1 0 0\n1", "0,1,1\n1,0,0,1", "0 1\n1 1 0\n0\n1"])
def test_lines_of_unequal_lengths_are_one_list(text):
    assert read_list(text) == (0, 1, 1, 1, 0, 0, 1)


@pytest.mark.parametrize("heading", [",x", ",0", '"","x"', "id,x"])
def test_a_row_label_and_a_whole_number_are_no_decimal(heading):
    assert read_list(f"{heading}\n0,1\n1,0\n2,250\n") == (1, 0, 250)


def test_numbers_under_a_name_are_labels_only_if_they_count_the_rows():
    assert read_list("x,\n3,1\n7,0") == ((3, 1), (7, 0))
    assert read_list("id,x\n3,1\n7,0") == ((3, 1), (7, 0))
    assert read_list(",0,1\n3,1,2\n7,0,5") == ((1, 2), (0, 5))


@pytest.mark.parametrize("last", ["-2.5e-3", "-1/400", "-25e-4", "-0.25%"])
def test_a_long_column_is_as_exact_as_a_short_one(last):
    expected = [*(Rational(n, 1000) for n in range(3000)), Rational(-1, 400)]
    numbers = read_list("\n".join([*(f"{n / 1000:.3f}" for n in range(3000)), last]))
    assert list(numbers) == expected
    assert (numbers[7], numbers[-1], numbers[2:4]) == (expected[7], expected[-1], tuple(expected[2:4]))
    assert list(reversed(numbers)) == expected[::-1]
    assert Rational(1, 2) in numbers


@pytest.mark.parametrize("stray", ["nan", "inf", "1_0", "1e99999", "1.2.3", "e5"])
def test_a_long_column_takes_nothing_that_a_short_one_refuses(stray):
    with pytest.raises(InputError, match="line 3001"):
        read_list("\n".join([*map(str, range(3000)), stray]))


@pytest.mark.parametrize("text", ["3,2,5", "[1] 3 2 5", "a,b,c\n3,2,5", '"","x"\n"1",3\n"2",2\n"3",5'])
def test_counts_in_order(text):
    assert read_counts(text) == (3, 2, 5)


@pytest.mark.parametrize(
    "text",
    [
        "1:7, 0:3",
        '{"1": 7, "0": 3}',
        "Counter({1: 7, 0: 3})",
        "x\n1    7\n0    3\n",
        "value,count\n1,7\n0,3",
        "count,value\n7,1\n3,0",
        ",count\n1,7\n0,3\n",
        ",0\n0,3\n1,7\n",
        "      3 0\n      7 1\n",
        "x\n1    7\n0    3\nName: count, dtype: int64\n",
        "\nFALSE  TRUE \n    3     7 \n",
        '"x" "Freq"\n"1" "0" 3\n"2" "1" 7\n',
        '"","x","Freq"\n"1","0",3\n"2","1",7\n',
    ],
)
def test_counts_by_value(text):
    assert read_counts(text) == {1: 7, 0: 3}


def test_a_table_that_r_prints_has_its_values_above_their_counts():
    assert read_counts("x\n 0  1  4 \n13  2  5 \n") == {0: 13, 1: 2, 4: 5}


def test_the_output_of_uniq_on_a_mac_cannot_be_told_from_indented_rows():
    with pytest.raises(InputError, match="as uniq -c prints them"):
        read_counts("   3 0\n   7 1\n")


def test_a_first_zero_is_a_value_where_pandas_would_not_have_written_the_rest():
    assert read_list("0\n0.5\n1") == read_list("0.0\n0.5\n1.0") == (0, Rational(1, 2), 1)


def test_a_table_of_counts_may_have_one_row():
    assert read_counts("     10 1\n") == {1: 10}
    assert read_counts("x,count\n2,5\n") == {2: 5}


@pytest.mark.parametrize(
    "text", ["3,-2", "1.5", "1:7, 1:3", "1:7, 3", "x\n0 1 \n3 7 \n", "\n0 1 \n3 7 \n", "(array([0, 1]), array([3, 7]))"]
)
def test_bad_counts_are_refused(text):
    with pytest.raises(InputError):
        read_counts(text)


@pytest.mark.parametrize("heading", ["", "x", "height in cm"])
def test_a_bad_value_in_a_column_is_named_by_its_line(heading):
    with pytest.raises(InputError, match=r"'3\.\.' is not a number.*\(line 5\)"):
        read_list(f"{heading}\n1\n0\n2\n3..\n4\n3..")


def test_a_column_in_scientific_notation_is_exact():
    assert read_list("1.250000000000000000e+00\n-2.5E-03\n4e2") == (Rational(5, 4), Rational(-1, 400), 400)
