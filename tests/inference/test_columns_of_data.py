import pytest

from derivations.errors import InputError
from derivations.inference.core.problem import pose

LINE = "y_n ~ Normal(a + b*t_n, 1); known t"
TABLE = "name,t,note,y\nAna,1,NA,4\nBo,2,,6\nCy,4,late,9\n"


def values(model, data, **settings):
    return {str(name): value for name, value in pose(model, data, values=settings).values.items()}


@pytest.mark.parametrize(
    "table", [TABLE, "Y;t (s)\n4,0;1\n6;2\n9;4", '"y" "t"\n"1" 4 1\n"2" 6 2\n"3" 9 4', ",y,t\n0,4,1\n1,6,2\n2,9,4"]
)
def test_one_table_gives_the_observations_and_what_is_known_of_each(table):
    assert values(LINE, table) == values(LINE, table, t=table) == {"y": (4, 6, 9), "t": (1, 2, 4), "N": 3}


def test_a_setting_comes_before_a_column():
    assert values(LINE, TABLE, t="7,8,9")["t"] == (7, 8, 9)


def test_a_column_of_counts_may_be_the_observations():
    assert values("count ~ Poisson(a)", "day,count\n1,7\n2,3")["count"] == (7, 3)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("height,t\n4,1\n6,2", "no column 'y', but 'height', 't'"),
        ("y,t\n4,1\n6,NA", "missing (line 3, column 't')"),
        ("name,y\nAna,\nBo,6\nCy,7", "missing (line 2, column 'y')"),
        ("1    7\n0    3\nName: y, dtype: int64", "give it as --counts"),
        ("y,y\n4,1\n6,2", "two columns are named 'y'"),
        ("name,y\nAna,4\nBo,6\nTotal,10", "the row 'Total' (line 4)"),
        ("y,count\n1,7\n0,3", "give it as --counts"),
        ("y\n1    7\n0    3\nName: count, dtype: int64", "give it as --counts"),
        ("     10 1\n", "give it as --counts"),
    ],
)
def test_a_table_that_does_not_fit_says_why(table, message):
    with pytest.raises(InputError) as caught:
        pose(LINE, table)
    assert message in str(caught.value)
