"""Starts the machine's own browsers, for the browser tests and the report's benchmark."""

import shutil

# The shell has no window to draw, so it takes far less time.
_PROGRAMS = {
    "chromium": ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
_NO_ANIMATION = {"ui.prefersReducedMotion": 1, "ui.caretBlinkTime": 0}
ENGINES = tuple(_PROGRAMS)


def find_browser(engine):
    return next(filter(None, map(shutil.which, _PROGRAMS[engine])), None)


def launch(playwright, engine, downloads=None):
    options = {"executable_path": find_browser(engine), "downloads_path": downloads}
    if engine == "firefox":  # this channel drives an unpatched Firefox, over WebDriver BiDi
        return playwright.firefox.launch(**options, channel="moz-firefox", firefox_user_prefs=_NO_ANIMATION)
    return playwright.chromium.launch(**options, args=["--disable-gpu", "--disable-quic"])
