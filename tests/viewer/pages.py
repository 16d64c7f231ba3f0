"""Reads what a page shows."""

from playwright.sync_api import expect

from events.worlds import ARC

BLUE, BLACK = ARC.symbols[9].colour, ARC.symbols[5].colour
BOARD = ".board canvas.cells"


def colour(page, canvas, x, y):
    read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    *channels, opacity = page.locator(canvas).evaluate(read, [x, y])
    return "#" + bytes(channels).hex().upper() if opacity else None


def shows_step(page, step):
    expect(page.locator(".episode")).to_have_attribute("data-step", str(step))


def column(page, number):
    return page.locator(f"table.games td:nth-child({number})")


def position_of(page, x, y, width=64, height=64):
    """The middle of a cell, within the picture of the frame."""
    box = page.locator(".board").bounding_box()
    return {"x": (x + 0.5) * box["width"] / width, "y": (y + 0.5) * box["height"] / height}
