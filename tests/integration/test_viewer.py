"""The viewer, in Chromium."""

from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import make_conllu, parse_conllu

import samref
from samref.document import Quotation
from samref.formats import write_html
from samref.viewer import write_comparison

CORPUS = make_conllu("""
    1 Kari Entity=(e3--1(e1--1)
    2 og
    3 Ola Entity=(e2--1)e3)
    4 så
    5 huset Entity=(e4--1)

    # newpar
    1 Hun Entity=(e1--1)
    2 åpnet
    3 døra Entity=(e5--1)|Bridge=e4<e5

    1 De Entity=(e3--1)|SplitAnte=e1<e3,e2<e3
    2 lo
""")
MISLINKED = CORPUS.replace("Hun\t" + "_\t" * 7 + "Entity=(e1", "Hun\t" + "_\t" * 7 + "Entity=(e3")
VIEWPORTS = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 375, "height": 667}}
IS_UNOBSTRUCTED = """element => {
    const box = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(box.x + 3, box.y + box.height / 2));
}"""


def show_documents(page, *documents):
    page.set_content("".join(write_html(documents)))


def get_highlighted(page, class_name="active"):
    return page.locator(f".text .{class_name}").all_text_contents()


def find_mention(page, text):
    return page.locator("[data-m]").get_by_text(text, exact=True).first


def make_long_document():
    """120 paragraphs of different lengths, in which 40 entities take turns."""
    paragraphs = []
    for index in range(120):
        rows = [f"{number} ord" for number in range(2, 5 + index * 7 % 90)]
        name = f"1 Navn{index % 40} Entity=(e{index % 40}--1)"
        paragraphs.append(make_conllu("\n".join(["# newpar", name, *rows])))
    return parse_conllu("".join(paragraphs))[0]


def test_hover_highlights_the_chain_and_its_relations(page):
    show_documents(page, *parse_conllu(CORPUS))
    assert page.locator("[data-m] [data-m]").all_text_contents() == ["Kari", "Ola"]
    find_mention(page, "Hun").hover()
    assert get_highlighted(page) == ["Kari", "Hun"]
    find_mention(page, "De").click()
    assert get_highlighted(page) == ["Kari og Ola", "De"]
    assert sorted(get_highlighted(page, "related")) == ["Hun", "Kari", "Ola"]
    find_mention(page, "døra").click()
    assert "Bridges to: huset" in page.inner_text(".details")


def test_related_singletons_are_shown_when_entities_omit_them(page):
    (document,) = parse_conllu(CORPUS)
    document.entities = [entity for entity in document.entities if len(entity.mentions) > 1]
    show_documents(page, document)
    find_mention(page, "døra").click()
    assert get_highlighted(page, "related") == ["huset"]


def test_quotations_are_labelled_with_kind_and_speaker(page):
    (document,) = parse_conllu(CORPUS)
    kari = next(entity for entity in document.entities if entity.mentions[0].text == "Kari")
    kari.name = 'Kari "K" Berg'
    document.quotations = [
        Quotation(*document.get_span_fields(range(4, 5)), kind="title"),
        Quotation(*document.get_span_fields(range(8, 10)), kari, kari.mentions[1]),
    ]
    show_documents(page, document)
    labels = page.locator(".quotation > sub").all()
    assert [label.get_attribute("data-label") for label in labels] == [
        "title",
        'speech: Kari "K" Berg',
    ]
    find_mention(page, "Hun").click()
    assert "Says: De lo" in page.inner_text(".details")


def test_keyboard_reaches_mentions_chains_details_and_the_list(page):
    text = "Kari Berg kom til Oslo. Hun smilte, og Ola så henne."
    show_documents(page, samref.load(explain=True)(text))

    def press_keys(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.textContent")

    assert press_keys("Tab", "ArrowRight") == "Kari Berg"
    assert press_keys("ArrowDown") == "Hun"
    assert get_highlighted(page) == ["Kari Berg", "Hun", "henne"]
    assert "Confidence: " in page.inner_text(".details")
    assert press_keys("Enter", "Tab", "Enter") == "Why"
    assert "Kari Berg: chosen" in page.inner_text(".details")
    assert press_keys("Escape") == "Hun"
    press_keys("Escape")
    assert get_highlighted(page) == []
    assert press_keys("Tab", "Enter", "Enter").startswith("1 Kari Berg")
    assert get_highlighted(page, "selected") == ["Hun"]


@pytest.mark.parametrize("viewport", VIEWPORTS)
def test_list_selection_is_visible_and_leaves_the_list_in_place(page, viewport):
    page.set_viewport_size(VIEWPORTS[viewport])
    show_documents(page, make_long_document())
    button = page.locator("nav button", has_text="Navn37")
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    for _ in range(4):
        page.mouse.click(box["x"] + 20, box["y"] + box["height"] / 2)
        page.evaluate(
            "async () => { for (let i = 0; i < 6; i++) await new Promise(requestAnimationFrame); }"
        )
        assert page.locator(".text .selected").evaluate(IS_UNOBSTRUCTED)
        assert button.bounding_box() == box
        assert get_highlighted(page) == ["Navn37"] * 3
        assert page.locator(".details h3").evaluate(IS_UNOBSTRUCTED)
    root = page.locator("html")
    overflow = "root => [root.scrollWidth - innerWidth, root.scrollHeight - innerHeight]"
    assert root.evaluate(overflow) == [0, 0]


def test_dark_mode_applies_and_labels_need_no_colour(page):
    show_documents(page, *parse_conllu(CORPUS))
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.emulate_media(color_scheme="dark")
    assert (light, page.evaluate(colour)) == ("rgb(255, 255, 255)", "rgb(22, 24, 28)")
    label = "element => getComputedStyle(element.lastChild, '::after').content"
    assert {find_mention(page, text).evaluate(label) for text in ("Hun", "Kari")} == {'"2"'}


@pytest.mark.filterwarnings("ignore::samref.SamrefWarning")
def test_markup_is_escaped(page):
    markup = '</script><script>document.title="x"</script><img src=x onerror=alert(1)>&amp;<!--'
    known = [{"name": f"Kari {markup}", "aliases": ["Kari"]}]
    text = f"Kari kom. «{markup}», sa hun. Hun så {markup}."
    show_documents(
        page, samref.load(explain=True, entities=known)(samref.Document(text, id=markup))
    )
    for element in page.locator("[data-m]").all():
        element.dispatch_event("click")
    assert page.text_content(".text") == text
    assert markup in page.text_content("h2")
    assert page.title() == "Samref"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_crossing_and_discontinuous_mentions_preserve_the_text(page):
    rows = "1 a Entity=(e1\n2 b Entity=(e2\n3 c Entity=e1)\n4 d Entity=(e3[1/2])"
    rows += "\n\n# newpar\n1 e Entity=e2)\n2 f Entity=(e3[2/2])"
    (document,) = parse_conllu(make_conllu(rows))
    show_documents(page, document)
    assert page.text_content(".text") == document.text
    texts = ["".join(page.locator(f'[data-m="{n}"]').all_text_contents()) for n in range(3)]
    assert texts == ["a b c", "b c d\n\ne", "df"]


def test_document_list_switches_documents_and_foreign_text_has_a_warning(page):
    foreign = samref.Document("She left.", id="english", language="other")
    show_documents(page, *parse_conllu(CORPUS), foreign)
    assert not page.locator(".warning").is_visible()
    page.select_option("select", index=1)
    assert page.locator(".warning").evaluate(IS_UNOBSTRUCTED)
    assert not find_mention(page, "Hun").is_visible()
    page.get_by_label("Previous document").click()
    assert find_mention(page, "Hun").is_visible()


def test_comparison_steps_through_all_documents_in_text_order(page, run_cli):
    for name, corpus in (("key", CORPUS), ("response", MISLINKED)):
        variants = corpus, CORPUS.replace("åpnet", "lukket"), corpus.replace("åpnet", "malte")
        Path(f"{name}.conllu").write_text("".join(f"# newdoc\n{v}" for v in variants), "utf-8")
    assert "CoNLL" in run_cli("score", "key.conllu", "response.conllu", "--html", "page.html").out
    page.goto(Path("page.html").absolute().as_uri())
    assert page.locator(".legend dt").first.is_visible()
    assert "0 differences · CoNLL F1 100.0" in page.locator("option").nth(1).text_content()
    visited = []
    for _ in range(7):
        page.keyboard.press("e")
        details = page.locator("article:not([hidden]) .details")
        document_number = page.input_value("select")[0]
        visited.append((document_number, *details.locator("h3, b").all_text_contents()))
    expected = [("Kari", "missed"), ("Hun", "split"), ("Hun", "merged")]
    assert visited[:6] == [(number, *step) for number in "13" for step in expected]
    assert visited[6] == visited[0]
    page.get_by_label("Previous difference").click()
    assert page.inner_text("output") == "Difference 6 of 6"


def test_comparison_follows_the_match_mode_and_names_differing_heads(page, run_cli):
    Path("key.conllu").write_text(CORPUS, "utf-8")
    Path("response.conllu").write_text(CORPUS.replace("(e3--1(", "(e3--3("), "utf-8")
    for match, expected in (("exact", []), ("head", ["Kari og Ola"] * 2)):
        run_cli("score", "key.conllu", "response.conllu", "--match", match, "--html", "page.html")
        page.goto(Path("page.html").absolute().as_uri())
        assert page.locator("[data-difference]").all_text_contents() == expected
    page.get_by_label("Next difference").click()
    assert "only the heads differ. Key: Kari. Response: Ola." in page.inner_text(".details")


def test_document_can_be_compared_with_itself(page):
    documents = parse_conllu(CORPUS)
    page.set_content("".join(write_comparison(documents, documents)))
    find_mention(page, "Hun").hover()
    assert get_highlighted(page) == ["Kari", "Kari", "Hun", "Hun"]


def test_notebook_representation_is_an_interactive_iframe(page):
    page.set_content(parse_conllu(CORPUS)[0]._repr_html_())
    frame = page.frame_locator("iframe")
    find_mention(frame, "Hun").hover()
    assert get_highlighted(frame) == ["Kari", "Hun"]


def test_page_references_no_other_file(run_cli):
    class LinkChecker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            assert not {"src", "href"} & dict(attributes).keys()

    tags = []
    lines = b'{"text": "Kari kom. Hun lo."}\n{"text": ""}'
    LinkChecker().feed(run_cli("resolve", "--from", "jsonl", "--to", "html", stdin=lines).out)
    assert (tags.count("html"), tags.count("article")) == (1, 2)


def test_control_characters_are_replaced():
    page = "".join(write_html([samref.Document("a\x00b\x1b[0m", id="\x1b")]))
    assert "a\ufffdb\ufffd[0m" in page
    assert "\x1b" not in page
