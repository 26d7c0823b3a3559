"""Finds things on the timeline, as a user does: by where they are drawn."""

GUTTER, RULER, LANE = 170, 26, 32


class Canvas:
    def __init__(self, page, start, end):
        self.page, self.start, self.end = page, start, end
        self.box = page.locator("#timeline").bounding_box()

    def point(self, time, lane=None, level=0.5):
        x = GUTTER + (time - self.start) / (self.end - self.start) * (self.box["width"] - GUTTER)
        return x, RULER / 2 if lane is None else RULER + LANE * (lane + level)

    def on_page(self, *where):
        x, y = self.point(*where)
        return self.box["x"] + x, self.box["y"] + y

    def wait_for_colour(self, colour, *where):
        self.page.wait_for_function(
            """([x, y, colour]) => {
                const pen = document.getElementById("timeline").getContext("2d");
                const parts = [...pen.getImageData(x, y, 1, 1).data].slice(0, 3);
                return `#${parts.map((n) => n.toString(16).padStart(2, "0")).join("")}` === colour;
            }""",
            arg=[*map(int, self.point(*where)), colour],
        )
