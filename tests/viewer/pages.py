"""Reads what a page shows."""

from playwright.sync_api import expect

from events.frames import PALETTE

BLUE, BLACK = PALETTE[9], PALETTE[5]
BOARD = ".board canvas"


def colour(page, canvas, x, y):
    read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    *channels, opacity = page.locator(canvas).evaluate(read, [x, y])
    return "#" + bytes(channels).hex().upper() if opacity else None


def shows_step(page, step):
    expect(page.locator(".episode")).to_have_attribute("data-step", str(step))


def column(page, number):
    return page.locator(f"table.games td:nth-child({number})")
