import re

from conftest import REPOSITORY_ROOT

from recipes.build_api_reference import API_PAGE, render_api_reference


def test_page_matches_the_docstrings():
    message = "run python -m recipes.build_api_reference"
    assert API_PAGE.read_text("utf-8") == render_api_reference(), message


def test_page_covers_every_name_that_the_user_docs_import():
    pages = [REPOSITORY_ROOT / "README.md", *REPOSITORY_ROOT.glob("docs/**/*.md")]
    text = "\n".join(p.read_text("utf-8") for p in pages if p.parent.name != "development")
    names = set(re.findall(r"\bsamref(?:\.\w+)*\.(\w+)\(", text))
    for imported in re.findall(r"^from samref[\w.]* import (.*)", text, re.MULTILINE):
        names.update(imported.split(", "))
    documented = set(re.findall(r"^### (\w+)", API_PAGE.read_text("utf-8"), re.MULTILINE))
    assert {"load", "score_documents"} <= names
    assert names - documented == set(), "add them to PUBLIC_NAMES"
