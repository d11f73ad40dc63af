"""A person at a page, who acts only through real input events."""

import io

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

RADIANS_PER_RADIUS = 1.9


class Participant:
    def __init__(self, page):
        self.page, self.errors, self.trial = page, [], None
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_blocked)
        page.on("response", self._note_trial)

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def _note_trial(self, response):
        if response.ok and response.url.endswith(("/api/trials", "/answer")):
            body = response.json()
            self.trial = (body.get("next") or body).get("trial", self.trial)

    def begin(self, url):
        self.page.goto(url)
        self.page.click("#agree")
        self.page.click("#start")
        return self

    def wait(self, phase):
        self.page.wait_for_selector(f"#trial[data-phase={phase}]:visible")

    def at(self, x, y):
        """The pixel of a place on the stage, given in radii from its centre with y up."""
        box = self.page.locator("#stage").bounding_box()
        return box["x"] + (1 + x) * box["width"] / 2, box["y"] + (1 - y) * box["height"] / 2

    def drag(self, *places):
        self.page.mouse.move(*self.at(*places[0]))
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*self.at(*place))
        self.page.mouse.up()

    def turn_to(self, view):
        """From the probe: drag until the right side faces us, then spin by the ring."""
        self.wait("respond")
        needed = (
            Rotation.from_quat(view) * Rotation.from_quat(self.trial["stimulus"]["probe"]).inv()
        )
        swing = Rotation.align_vectors([0, 0, 1], needed.inv().apply([0, 0, 1]))[0]
        about_x, about_y, _ = swing.as_rotvec() / RADIANS_PER_RADIUS
        self.drag((-about_y / 2, about_x / 2), (0, 0), (about_y / 2, -about_x / 2))
        angles = np.linspace(0, (needed * swing.inv()).as_rotvec()[2], 5)
        self.drag(*zip(0.93 * np.cos(angles), 0.93 * np.sin(angles), strict=True))

    def reproduce(self, off_by_deg=0):
        """Answer a memory trial, and go past its feedback. Returns the view aimed at."""
        self.wait("respond")
        aim = Rotation.from_euler("y", off_by_deg, degrees=True) * Rotation.from_quat(
            self.trial["stimulus"]["view"]
        )
        self.turn_to(aim.as_quat())
        self.page.click("#next")
        self.page.wait_for_selector("#trial:is([data-phase=hit], [data-phase=miss])")
        self.feedback = self.page.inner_text("#prompt") + " " + self.page.inner_text("#hint")
        self.page.click("#next")
        return aim.as_quat()

    def hide_the_tab(self):
        """Headless tabs are never hidden, so the page is told that it is."""
        self.page.evaluate(
            """Object.defineProperty(document, "hidden", {value: true, configurable: true});
            document.dispatchEvent(new Event("visibilitychange")); delete document.hidden"""
        )

    def choose(self, word):
        self.page.get_by_label(word, exact=True).check()
        self.page.click("#next")

    def picture(self, canvas="#canvas"):
        """The canvas as the screen shows it, in gray, without its round frame."""
        shot = self.page.screenshot(clip=self.page.locator(canvas).bounding_box())
        pixels = np.array(Image.open(io.BytesIO(shot)).convert("L"), dtype=float)
        x, y = np.meshgrid(*(np.linspace(-1, 1, n) for n in pixels.shape[::-1]))
        pixels[np.hypot(x, y) > 0.97] = pixels[len(pixels) // 2, 6]
        return pixels
