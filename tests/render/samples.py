"""Documents that the tests of several formats share."""

from io import BytesIO

from PIL import Image

from render.document import Figure, Math, Row, Side, Steps

TYPED = "50% & a_b #1 $5 <script>x</script> {{7+7}} <<7>> @x ~y //z [a](javascript:b) --dry"
KOREAN, CHINESE = "앞면이 나올 확률", "直接计算骨头的概率"


def _sum(terms):
    return Math(" + ".join(terms), " + ".join(terms), 2.6 * len(terms))


def side(*terms):
    def broken(room):
        most = max(int(room / 2.6) - 1, 1)
        return [_sum([""] * (n > 0) + list(terms[n : n + most])) for n in range(0, len(terms), most)]

    return Side(_sum(terms), broken)


def chain(*rights, is_result=False):
    rows = (
        Row(None if n else side(r"\theta"), Math("=", "=", 1), right, "✓", () if is_result else (f"reason{n}",))
        for n, right in enumerate(rights)
    )
    return Steps(tuple(rows), is_result)


def _image(kind):
    if kind == "svg":
        return b'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="90"><rect width="900" height="90"/></svg>'
    Image.new("L", (900, 90)).save(saved := BytesIO(), "png")
    return saved.getvalue()


FIGURE = Figure("bars", ("Wide bars.",), _image)
