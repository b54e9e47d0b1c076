"""Compound heads, the gender of first names, and acronyms."""

import csv
from collections import Counter
from pathlib import Path

from benchmarks.common.corpora import (
    load_dev_treebank,
    load_treebank,
    read_with_language,
    reanalyse_documents,
)
from benchmarks.common.samples import load_labelled_sample
from samref.document import Document
from samref.knowledge import Knowledge
from samref.knowledge.names.acronyms import parse_acronym
from samref.knowledge.names.gender import GENDERS, find_person_chains
from samref.languages import LANGUAGES

SAMPLE_SIZE = 100


def evaluate_compounds(knowledge: Knowledge) -> str:
    lexicon = knowledge.compounds.lexicon
    nouns = [word for word, (as_noun, as_other) in lexicon.items() if as_noun >= 5 + as_other]
    heads = load_labelled_sample(f"compounds-{knowledge.language}", nouns, SAMPLE_SIZE)
    correct = sum(knowledge.compounds.head(noun) in head.split("/") for noun, head in heads.items())
    baseline = sum(noun in head.split("/") for noun, head in heads.items())
    return f"{correct} of {SAMPLE_SIZE} heads correct (model-labelled); baseline {baseline}"


def evaluate_lemmas(knowledge: Knowledge, documents: list[Document]) -> str:
    nouns = {
        (token.text.lower(), token.lemma.lower())
        for document in documents
        for token in document.tokens
        if token.pos == "NOUN" and token.lemma.isalpha()
    }
    groups = {
        "inflected forms": [(form, lemma) for form, lemma in nouns if form != lemma],
        "base forms": [(lemma, lemma) for lemma in {lemma for _, lemma in nouns}],
    }
    return ", ".join(
        f"{sum(knowledge.lemmatise_noun(form) == lemma for form, lemma in pairs) / len(pairs):.1%} "
        f"of {len(pairs):,} {label}"
        for label, pairs in groups.items()
    )


def count_swedish_first_names(data: Path) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for gender in GENDERS:
        with open(data / "lexicons" / f"sv-{gender}-names.csv", encoding="utf-8") as file:
            counts.update(
                {(row["name"], gender): int(row["persons"]) for row in csv.DictReader(file)}
            )
    return counts


def count_chain_genders(documents: list[Document]) -> Counter[tuple[str, str]]:
    person_chains = (
        chain
        for document in documents
        for chain in find_person_chains(document, LANGUAGES[document.language])
    )
    return Counter((names[0].text, gender) for names, gender in person_chains if gender)


def evaluate_genders(knowledge: Knowledge, counts: Counter[tuple[str, str]]) -> str:
    outcomes: Counter[bool | None] = Counter()
    for (name, gender), count in counts.items():
        predicted = knowledge.first_names.gender(name)
        outcomes[predicted and predicted == gender] += count
    known = outcomes[True] + outcomes[False]
    return (
        f"of {outcomes.total():,} people, {100 * known / outcomes.total():.1f}% get a gender, "
        f"and {100 * outcomes[True] / known:.1f}% of those the correct one"
    )


def evaluate_acronyms(knowledge: Knowledge, documents: list[Document]) -> str:
    """Counts each acronym once a document. It is expected if its chain holds a longer name."""
    counts: Counter[str] = Counter()
    for document in documents:
        heads = {
            mention.head: entity for entity in document.entities for mention in entity.mentions
        }
        chains: dict[str, set[object]] = {}
        for name in document.names or ():
            chains.setdefault(name.text, set()).update(
                heads[word] for word in name.words if word in heads
            )
        spelled_out = {
            chain
            for text in chains
            if not text.isupper() and not parse_acronym(text)
            for chain in chains[text]
        }
        counts["expected"] += sum(
            bool(parse_acronym(text) and chains[text] & spelled_out) for text in chains
        )
        for acronym, expansion in knowledge.find_acronyms(document).items():
            counts.update(predicted=1, correct=int(bool(chains[acronym] & chains[expansion.text])))
    return "{correct} of {predicted} matches corefer; {expected} are expected".format_map(counts)


def main(data: Path) -> None:
    for language in LANGUAGES:
        knowledge = Knowledge(language)
        if language == "sv":
            documents = list(read_with_language(sorted(data.glob("coref/sv-*.conllu")), language))
            for document, analysed in zip(documents, reanalyse_documents(documents), strict=True):
                document.names = analysed.names
        else:
            documents = [*load_treebank(data, language), *load_dev_treebank(data, language)]
        counts = (
            count_swedish_first_names(data) if language == "sv" else count_chain_genders(documents)
        )
        print(f"{language} gender: {evaluate_genders(knowledge, counts)}")
        print(f"{language} acronyms: {evaluate_acronyms(knowledge, documents)}")
        print(f"{language} lemmas: {evaluate_lemmas(knowledge, load_dev_treebank(data, language))}")
        print(f"{language} compounds: {evaluate_compounds(knowledge)}")
