from xml.etree import ElementTree

import numpy as np
import pytest

from osseo.report.figures import legend, panels, render, thin, wrap
from osseo.report.page import Page


def texts(figure):
    root = ElementTree.fromstring(render(figure))
    return ["".join(text.itertext()) for text in root.findall(".//{*}text")]


def test_users_text_stays_text():
    figure, (ax,) = panels()
    ax.set(title="$a_1$ <b> & é 股\x07", xlabel=r"$\bad{$")
    assert {"$a_1$ <b> & é 股", r"$\bad{$"} <= set(texts(figure))


@pytest.mark.parametrize(
    ("limits", "label"), [((1e-9, 1e-6), "10⁻⁸"), ((0.05, 5), "0.1"), ((110, 190), "140")]
)
def test_logarithmic_axes_have_plain_labels(limits, label):
    figure, (ax,) = panels(height=4)
    ax.set(yscale="log", ylim=limits, xticks=[])
    shown = texts(figure)
    assert label in shown
    assert "$" not in "".join(shown)


def test_long_labels_neither_overlap_nor_leave_the_figure(tmp_path, open_page, overlaps):
    figure, axes = panels(7, columns=4)
    for index, ax in enumerate(axes):
        ax.plot([0, 280_000], [0, 10.0**index], label=f"A long legend entry, number {index}")
        ax.set(title="A title that is far wider than its panel", xlabel="Modulus " * 6, ylabel="y")
    legend(figure)
    page = Page(tmp_path, "Labels")
    page.section("Labels")
    page.figure("tidy", figure, "Tidy")
    crowded, (ax,) = panels()
    ax.text(0.5, 0.5, "one")
    ax.text(0.5, 0.5, "two")
    page.figure("crowded", crowded, "Crowded")
    page.write({})
    assert overlaps(open_page(tmp_path / "report.html")) == ["Crowded: 'two' overlaps 'one'"]


def test_many_points_do_not_bloat_the_file():
    figure, (left, right) = panels(2)
    x, y = np.random.default_rng(0).random((2, 20_000))
    left.scatter(x, y)
    right.plot(x, y, "o")
    assert len(render(figure)) < 400_000


def test_a_cut_label_keeps_its_end():
    assert wrap("Thickness of the liner at point 12", 15, lines=1) == "Thickne…oint 12"


def test_thin_keeps_both_ends():
    assert thin(3).tolist() == [0, 1, 2]
    assert thin(101, 3).tolist() == [0, 50, 100]
