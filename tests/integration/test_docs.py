"""Runs every example in the README and the manual, and checks every link in them."""

import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest
from conftest import REPOSITORY_ROOT, require_extra_or_skip

from samref.formats import read_documents, write_conllu

PAGES = [REPOSITORY_ROOT / "README.md", *sorted(REPOSITORY_ROOT.glob("docs/**/*.md"))]
OTHER_PAGES = [
    REPOSITORY_ROOT / "CHANGELOG.md",
    REPOSITORY_ROOT / "src/samref/models/MODEL_CARD.md",
]
CODE_BLOCK = re.compile(r"(<!-- not run: .* -->\n *)?```(sh|python)\n((?s:.*?))```")
#: An example that names one of these files needs the external corpora.
CORPUS_FILES = re.compile(r"\.conllu|\barchive\b(?!\.db)|synlex")
ANIMACY_TEXT = (
    "Kari Berg jobber som lærer. Hun så en mann med en hund. Han var snekker og bodde i Oslo.\n"
)
EXAMPLES = [
    pytest.param(
        *block.groups(),
        id=f"{page.stem}-{number}",
        marks=[] if page.name == "README.md" else [pytest.mark.slow],
    )
    for page in PAGES
    for number, block in enumerate(CODE_BLOCK.finditer(page.read_text("utf-8")), 1)
]


@pytest.fixture(scope="module")
def corpus_files(tmp_path_factory, data_directory):
    directory = tmp_path_factory.mktemp("docs")
    (directory / "synlex.xml").symlink_to(data_directory.absolute() / "lexicons" / "synlex.xml")
    corpus = read_documents(data_directory / "coref" / "nb-train.conllu")
    documents = [next(corpus) for _ in range(4)]
    for name in ("dev", "key", "mine", "more", "train", "trees", "response", "theirs"):
        (directory / f"{name}.conllu").write_text("".join(write_conllu(documents[:2])), "utf-8")
    (directory / "archive").mkdir()
    for index, document in enumerate(documents):
        (directory / "archive" / f"{index}.txt").write_text(ANIMACY_TEXT + document.text, "utf-8")
    return directory


@pytest.mark.parametrize(("not_run", "language", "code"), EXAMPLES)
def test_example_runs(request, run_cli, example_texts, tmp_path, not_run, language, code):
    """A command that is not run must still parse. CI itself runs the make and pip lines."""
    shutil.copytree(REPOSITORY_ROOT / "examples", tmp_path / "examples")
    Path("sak.txt").write_text(example_texts["nb"], "utf-8")
    Path("articles.jsonl").write_text('{"id": 1, "text": "Kari kom. Hun lo."}\n')
    if not not_run and CORPUS_FILES.search(code):
        source = request.getfixturevalue("corpus_files")
        shutil.copytree(source, tmp_path, dirs_exist_ok=True, symlinks=True)
    code = textwrap.dedent(code).strip()
    if language == "python":
        if "import spacy" in code:
            require_extra_or_skip("spacy", "spacy")
        compiled = compile(code, "example", "exec")
        if not not_run:
            exec(compiled, {})
        return
    for line in code.splitlines():
        piped = b""
        for program, *arguments in (shlex.split(part, comments=True) for part in line.split(" | ")):
            if program == "samref":
                result = run_cli(*arguments, *(["--help"] if not_run else []), stdin=piped)
                assert result.code == 0, f"{line}\n{result.err}"
                piped = result.out.encode()
            elif program == "cat":
                piped = Path(*arguments).read_bytes()
            else:
                assert not_run or program in ("make", "pip")


def test_readme_examples_need_no_external_corpus():
    blocks = CODE_BLOCK.findall(PAGES[0].read_text("utf-8"))
    assert blocks
    assert not [code for _, _, code in blocks if CORPUS_FILES.search(code)]


@pytest.mark.parametrize("page", [*PAGES, *OTHER_PAGES], ids=lambda page: page.stem)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
