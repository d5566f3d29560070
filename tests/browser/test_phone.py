"""A real report on a narrow screen."""

from playwright.sync_api import expect

from browser.pages import PHONE, choose_target, go, in_each_browser, overflow
from browser.project import project

pytestmark = in_each_browser

# Names from the source may break anywhere. Words may not, nor may they stick out of their card.
CUT_WORDS = """() => {
    const found = [], view = document.querySelector(".view:not([hidden])");
    const texts = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
        const home = text.parentElement;
        if (home.closest("code, .name, svg, option") || !home.checkVisibility()) continue;
        const edge = (home.closest(".card") ?? document.body).getBoundingClientRect().right;
        for (const word of text.data.matchAll(/[A-Za-z0-9]{2,}/g)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const parts = [...range.getClientRects()].filter((part) => part.width);
            if (parts.some((part) => part.top !== parts[0].top || part.right > edge)) found.push(word[0]);
        }
    }
    return found;
}"""


def test_the_chosen_gpu_is_the_one_on_screen(visit):
    page = visit(project(), width=PHONE)
    choose_target(page, "MI450")
    expect(page.locator(".gpu[data-card=gfx1250] h2")).to_be_in_viewport()
    expect(page.locator(".gpu[data-card=gfx942]")).not_to_be_in_viewport()


def test_no_view_cuts_a_word_or_is_too_wide(visit):
    page = visit(project(), width=PHONE)
    for address in ("summary", "targets", "plan", "kernels", "findings", "libraries", "routes", "coverage"):
        go(page, address)
        assert (page.evaluate(CUT_WORDS), overflow(page)) == ([], 0), address
