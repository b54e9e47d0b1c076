from itertools import pairwise

from samref.analysis.bio_tags import decode_bio_tags
from samref.document import Link
from samref.entities.clustering import cluster_mentions
from samref.errors import SamrefError
from samref.formats import write_conllu
from samref.formats.conllu.reader import parse_conllu_documents
from samref.pipeline.core import ensure_analysed
from samref.segmentation.sentences import make_pretokenized_document


def make_conllu(text):
    """CoNLL-U from rows that are written with spaces; 'ID FORM MISC' is enough for a row."""
    lines = []
    for line in text.strip().splitlines():
        columns = line.split()
        if len(columns) in (2, 3) and not line.lstrip().startswith("#"):
            columns = [*columns[:2], *"_" * 7, *(columns[2:] or "_")]
        lines.append(line.strip() if line.lstrip().startswith("#") else "\t".join(columns))
    return "\n".join(lines) + "\n\n"


def make_tagged_document(*sentences, language="nb"):
    """A document from words written as form/TAG/lemma/name tag; all but the form may be left."""
    words = [[[*word.split("/"), "", "", ""] for word in text.split()] for text in sentences]
    document = make_pretokenized_document([[word[0] for word in sentence] for sentence in words])
    flat = [word for sentence in words for word in sentence]
    for token, (form, pos, lemma, *_) in zip(document.tokens, flat, strict=True):
        token.pos, token.lemma = pos or "X", lemma or form
    document.names = decode_bio_tags(document, [word[3] or "O" for word in flat])
    document.language = language
    return document


def make_parsed_document(*sentences, language="nb"):
    """A document from words written as form/TAG/head/relation/features/name type.

    Brackets mark mentions, and an empty string starts a paragraph.
    """
    lines, count, opened = [], 0, []
    for sentence in sentences:
        lines += [] if sentence else ["# newpar"]
        for number, word in enumerate(sentence.split(), 1):
            form, pos, head, relation, features, name = [*word.strip("[]").split("/"), "", ""][:6]
            brackets = ""
            for _ in range(word.count("[")):
                opened.append(count := count + 1)
                brackets += f"(e{count}"
            for closing in range(word.count("]")):
                entity = opened.pop()
                brackets += ")" if word[0] == "[" and not closing else f"e{entity})"
            misc = [f"Entity={brackets}"] * bool(brackets) + [f"name=I-{name}"] * bool(name)
            columns = number, form, form.lower(), pos, "_", features or "_", head, relation, "_"
            lines.append("\t".join([*map(str, columns), "|".join(misc) or "_"]))
        lines += [""] * bool(sentence)
    (document,) = ensure_analysed(parse_conllu("\n".join(lines)), language=language)
    return document


def link_mentions(document, *groups):
    """Join the mentions that have these numbers, from 0, as a resolver would."""
    mentions = document.mentions
    links = [Link(mentions[b], mentions[a], 1.0) for group in groups for a, b in pairwise(group)]
    cluster_mentions(document, links, singletons=False)
    return document


def parse_conllu(text, coreference=True):
    results = list(parse_conllu_documents(text.split("\n"), "test.conllu", coreference))
    for result in results:
        if isinstance(result, SamrefError):
            raise result
    return results


def format_conllu(documents):
    return "".join(write_conllu(documents))


def get_chain_texts(document):
    return [[mention.text for mention in entity.mentions] for entity in document.entities]


def is_tree(heads):
    """Whether heads, with the root as its own head, make one tree."""
    for word in range(len(heads)):
        for _ in heads:
            word = heads[word]
        if heads[word] != word:
            return False
    return sum(word == head for word, head in enumerate(heads)) == 1
