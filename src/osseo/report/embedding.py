"""Figures as addresses that hold their own content, within the page's size."""

import base64
import io
import re
from collections.abc import Sequence

from PIL import Image

MOST_BYTES = 6_500_000
PNG = re.compile(r"data:image/png;base64,([\w+/= ]+)")


def embed(figures: Sequence[str]) -> list[str]:
    """A `data:` address for each SVG, fit to stand between double quotes.

    Shown as images, figures cannot clash in their ids and styles. Where they outgrow the page,
    the pictures inside the largest are compressed with loss; the saved files keep theirs.
    """
    addresses = [_address(svg) for svg in figures]
    for index in sorted(range(len(figures)), key=lambda index: -len(addresses[index])):
        if sum(map(len, addresses)) <= MOST_BYTES:
            break
        addresses[index] = PNG.sub(_as_webp, addresses[index])
    return addresses


def _address(svg: str) -> str:
    text = svg[svg.index("<svg") :].replace("\n", " ")
    # Browsers take the other characters as they are, and `urllib.parse.quote` is slow on megabytes.
    for character in '%#&"':
        text = text.replace(character, f"%{ord(character):X}")
    return f"data:image/svg+xml,{text}"


def _as_webp(png: re.Match[str]) -> str:
    file = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png[1]))).save(file, "webp", quality=80, method=1)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
