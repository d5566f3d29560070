"""Ways to drive an open report."""

import pytest

from browser.browsers import ENGINES

in_each_browser = pytest.mark.parametrize("engine", ENGINES)

DESKTOP, PHONE = 1280, 360
VIEWS = ("summary", "changes", "targets", "plan", "kernels", "findings", "libraries", "routes", "coverage")


def go(page, address):
    """Changes the address, and waits until the page has drawn it."""
    page.evaluate(
        """address => new Promise(done => {
            addEventListener("hashchange", () => done(), {once: true});
            if (location.hash === "#" + address) done(); else location.hash = address;
        })""",
        address,
    )


def open_tab(page, name):
    page.locator(f"[data-tab={name}]").click()


def choose_target(page, product):
    page.locator(".switch label", has_text=product).locator("input").check()


def type_into(field, text):
    """In Firefox, `fill` appends to a number."""
    field.select_text()
    field.page.keyboard.type(text)


def view(page):
    return page.locator(".view:visible")


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def printed_pages(page, paper):
    pdf = page.pdf(format=paper)
    return pdf.count(b"/Type /Page\n")
