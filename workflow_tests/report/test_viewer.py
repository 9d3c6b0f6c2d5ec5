import numpy as np
import pytest

from osseo.report import viewer
from osseo.report.page import Page
from osseo.report.viewer import Case, Field, Surface

INNER = "</script><b>Core & é"
YELLOW, PURPLE = np.array([253, 231, 37]), np.array([68, 1, 84])
# The picture after the next frame: a checksum, the pixels drawn, and the colour at the centre.
LOOK = """async () => {
  await new Promise(requestAnimationFrame);
  const canvas = document.querySelector("canvas"), { width, height } = canvas;
  const read = (...box) => canvas.getContext("2d").getImageData(...box);
  let sum = 0, drawn = 0;
  for (const pixel of new Int32Array(read(0, 0, width, height).data.buffer)) {
    sum = (31 * sum + pixel) | 0;
    drawn += pixel !== -1;
  }
  return { sum, drawn, centre: [...read(width / 2, height / 2, 1, 1).data.slice(0, 3)] };
}"""


@pytest.fixture
def cases(cube):
    """A small cube at 9 MPa, shut inside a large one at 1 MPa."""
    points, triangles = cube
    points = np.vstack([points, 0.3 + 0.4 * points])
    surface = Surface(points, {"Shell": triangles, INNER: triangles + 8})
    pressure = Field("Pressure", "MPa", np.repeat([1.0, 9.0], 8))
    return [
        Case("Still", surface, [pressure]),
        Case("Mode 2", surface, [pressure], displacement=points[:, [2, 0, 1]]),
    ]


@pytest.fixture
def page(tmp_path, cases, open_page):
    report = Page(tmp_path, "View")
    report.section("View")
    report.viewer("cubes", cases, "Cubes.", azimuth=-90, elevation=0)
    report.write({})
    page = open_page(tmp_path / "report.html", width=500)
    page.locator("canvas").scroll_into_view_if_needed()
    return page


def shows(page, colour):
    """Whether the centre has this colour, lighting aside."""
    centre = np.array(page.evaluate(LOOK)["centre"])
    return np.corrcoef(centre, colour)[0, 1] > 0.999


def test_parts_and_the_cut_uncover_what_is_inside(page):
    assert page.inner_text(".scale").split() == ["Pressure", "(MPa)", "2", "4", "6", "9"]
    assert page.locator(".parts label").all_inner_texts() == ["Shell", INNER]
    assert shows(page, PURPLE)
    page.get_by_label("Shell").uncheck()
    assert shows(page, YELLOW)
    page.get_by_label("Shell").check()
    assert shows(page, PURPLE)
    page.fill("[name=cut]", "20")
    assert shows(page, YELLOW)


def test_turning_zooming_and_reset(page):
    start = page.evaluate(LOOK)
    page.click("[name=out]")
    assert page.evaluate(LOOK)["drawn"] / start["drawn"] == pytest.approx(0.64, abs=0.02)
    page.click("[name=reset]")
    assert page.evaluate(LOOK) == start

    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 190, box["y"] + 200)
    page.mouse.up()
    # Turned by 45 degrees, a cube is wider by the square root of two.
    turned = page.evaluate(LOOK)
    assert turned["drawn"] / start["drawn"] == pytest.approx(2**0.5, abs=0.02)
    page.keyboard.press("ArrowUp")
    assert page.evaluate(LOOK)["sum"] != turned["sum"]
    page.keyboard.press("ArrowDown")
    assert page.evaluate(LOOK) == turned
    page.mouse.wheel(0, 100)
    page.wait_for_timeout(100)
    assert page.evaluate(LOOK)["drawn"] < 0.9 * turned["drawn"]


def test_choosing_and_animating_a_mode(page):
    assert page.is_hidden("[name=animate]")
    page.select_option("[name=case]", "Mode 2")
    assert page.input_value("[name=field]") == "Pressure"
    page.select_option("[name=field]", "Displacement in x")
    assert page.locator(".ticks span").all_inner_texts() == ["-1", "-0.5", "0", "0.5", "1"]
    still = page.evaluate(LOOK)
    assert still["centre"][0] > still["centre"][2]  # Red: it moves along +x.
    page.click("[name=animate]")
    assert len({page.evaluate(LOOK)["sum"] for _ in range(4)}) > 2
    page.click("[name=animate]")
    assert page.evaluate(LOOK) == still


@pytest.mark.parametrize(("budget", "note"), [(1050, "first 1 of 2 fit"), (10, "too large")])
def test_cases_past_the_size_limit_are_left_out_openly(tmp_path, cases, monkeypatch, budget, note):
    monkeypatch.setattr(viewer, "MOST_BYTES", budget)
    report = Page(tmp_path, "View")
    report.section("View")
    report.viewer("cubes", cases, "Cubes.")
    report.write({})
    assert note in (tmp_path / "report.html").read_text("utf-8")
