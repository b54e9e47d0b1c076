"""Extraction of the article from a web page."""

import warnings

from samref.errors import SamrefError, require_extra

_BOILERPLATE = (
    "//nav | //footer | //aside | //style | //*[@role='navigation' or @role='contentinfo']"
    " | //header[nav][not(ancestor::article or ancestor::main)]"
)
_HEADLINES = ("//article//h1", "//main//h1", "//h1[not(ancestor::header)]")


def extract_html_text(html: str, source: str) -> str:
    """Return the headline and the paragraphs, without navigation, comments or markup."""
    with (
        require_extra("documents", f"{source}: reading HTML"),
        warnings.catch_warnings(action="ignore"),  # urllib3 warns about its optional packages
    ):
        import trafilatura
        from trafilatura.settings import Document, Extractor
        from trafilatura.xml import xmltotxt

    # trafilatura rejects a fragment that lacks the <html> element.
    tree = trafilatura.load_html(html if "<html" in html.lower() else f"<html><body>{html}")
    headline, text = "", None
    if tree is not None:
        for element in tree.xpath(_BOILERPLATE):
            element.drop_tree()
        if headlines := next(filter(None, map(tree.xpath, _HEADLINES)), None):
            headline = " ".join(headlines[0].text_content().split())
        options = Extractor(comments=False, recall=True)
        # Below this size trafilatura returns all text nodes, which breaks a short article apart.
        paragraph_length = sum(len(node.strip()) for node in tree.xpath("//p//text()"))
        options.min_extracted_size = min(options.min_extracted_size, paragraph_length // 2 + 1)
        if isinstance(article := trafilatura.bare_extraction(tree, options=options), Document):
            # Otherwise tables are written as Markdown, and list items with a dialogue dash.
            for element in article.body.iter("list", "item", "table", "row", "cell"):
                element.tag = "p"
            text = xmltotxt(article.body, include_formatting=False)
    if not text:
        raise SamrefError(
            f"{source}: no article text found; if scripts build the page, save it from a browser"
        )
    paragraphs = [line.strip() for line in text.split("\n") if line.strip()]
    if headline and headline not in paragraphs:
        paragraphs.insert(0, headline)
    return "\n\n".join(paragraphs)
