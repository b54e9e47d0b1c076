"""Mining animate nouns from a corpus that is far smaller than the web.

The thesis's patterns, titles before names, person chains and a few basic nouns give seed labels. A
classifier is trained on the seeds' dependency contexts, compound heads and suffixes.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from sys import intern

import numpy as np

from samref.document import ROOT, Document
from samref.knowledge.animacy.lexicon import ANIMACY_FILE, AnimacyEvidence, PatternIndex
from samref.knowledge.compounds import CompoundSplitter
from samref.knowledge.mining import (
    InsufficientDataError,
    get_lowercase_lemma,
    is_lexicon_word,
    make_language_directory,
)
from samref.knowledge.names.descriptors import find_descriptors
from samref.knowledge.tables import write_table
from samref.languages import LANGUAGES
from samref.languages.language import Language

_MIN_FREQUENCY = 2
# To exclude names and lemmatisation errors, a noun must occur in lower case and, below this
# frequency, in its base form.
_MIN_RELIABLE_LEMMA_COUNT = 5
_INFLECTIONS = {("Definite", "Def"), ("Number", "Plur"), ("Case", "Gen")}
_MIN_SEED_COUNT = 20
# Pseudo-counts for smoothing with the compound head's logit or, without a head, with _PRIOR.
_HEAD_WEIGHT, _PRIOR_WEIGHT = 4, 4
_PRIOR = -2
_DECISION_MARGIN, _BASIC_NOUN_LOGIT = 0.6, 5
_DENOISING_ROUNDS, _DENOISING_THRESHOLD = 3, -1
_BASIC_WEIGHT = 8
_MODIFIERS = ("amod", "case", "det", "nmod:poss")


def find_animacy_cues(document: Document, language: Language) -> Iterator[tuple[int, bool]]:
    """Yield the token indices with a cue for a person (True) or a thing (False)."""
    tokens = document.tokens
    person_tokens = {
        word for name in document.names or () if name.type == "person" for word in name.words
    }
    gendered = (
        frozenset()
        if language.has_gendered_inanimates
        else language.masculine_pronouns | language.feminine_pronouns
    )
    for word, name_type in find_descriptors(document):
        yield word, name_type == "person"
    for word, token in enumerate(tokens):
        if token.head is None or token.head == ROOT:
            continue
        if token.relation == "nsubj" and tokens[token.head].text in language.speech_verbs:
            yield word, True
        elif token.relation == "nsubj" and (
            word in person_tokens or token.text.lower() in gendered
        ):
            yield token.head, True  # a predicate noun
    for entity in document.entities:
        heads = [mention.head for mention in entity.mentions]
        forms = {tokens[head].text.lower() for head in heads}
        is_person = not person_tokens.isdisjoint(heads) or not gendered.isdisjoint(forms)
        if is_person == language.inanimate_pronouns.isdisjoint(forms):
            yield from (
                (head, is_person)
                for head in {get_lowercase_lemma(tokens[h]): h for h in heads}.values()
            )


def extract_dependency_contexts(document: Document) -> Iterator[tuple[int, str]]:
    """Yield each noun's relation, morphology, governor and modifiers as context features."""
    tokens = document.tokens
    types = {word: name.type for name in document.names or () for word in name.words}
    for word, token in enumerate(tokens):
        if token.head is None or token.head == ROOT:
            continue
        head = tokens[token.head]
        if token.pos == "NOUN":
            yield word, f"{token.relation}"
            yield word, f"{token.features}"
            yield word, f"{token.relation} of {types.get(token.head) or get_lowercase_lemma(head)}"
        if head.pos == "NOUN":
            yield token.head, f"has {token.relation} {types.get(word, token.pos)}"
            if token.relation in (*_MODIFIERS, "conj", "acl:relcl"):
                yield token.head, f"has {token.relation} {get_lowercase_lemma(token)}"


class AnimacyMiner:
    def __init__(self, language: str, load_compounds: Callable[[], CompoundSplitter]) -> None:
        self._language, self._load_compounds = language, load_compounds
        self._basic_nouns = LANGUAGES[language].animate_seed_nouns
        self._patterns = PatternIndex()
        self._frequency: Counter[str] = Counter()
        self._seen_bare: set[str] = set()
        self._seen_inflected: set[str] = set()
        self._cue_counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        self._contexts: dict[str, Counter[str]] = defaultdict(Counter)

    def add_document(self, document: Document) -> None:
        nouns = {
            index: get_lowercase_lemma(token)
            for index, token in enumerate(document.tokens)
            if token.pos == "NOUN"
        }
        self._patterns.add_document(document)
        self._frequency.update(nouns.values())
        for word, noun in nouns.items():
            token = document.tokens[word]
            is_bare = token.text.lower() == noun
            is_inflected = not _INFLECTIONS.isdisjoint(token.morph.items())
            if not token.text.istitle() and not (is_bare and is_inflected):
                (self._seen_bare if is_bare else self._seen_inflected).add(noun)
        for word, is_person in set(find_animacy_cues(document, LANGUAGES[self._language])):
            if word in nouns:
                self._cue_counts[is_person][nouns[word]] += 1
        for word, context in extract_dependency_contexts(document):
            self._contexts[nouns[word]][intern(context)] += 1

    def compute_evidence(self) -> dict[str, AnimacyEvidence]:
        hits = self._patterns.collect_evidence()
        frequent = {
            noun
            for noun in self._seen_inflected
            if self._frequency[noun] >= _MIN_RELIABLE_LEMMA_COUNT
        }
        trusted = filter(is_lexicon_word, self._seen_bare | frequent | hits.keys())
        nouns = sorted(noun for noun in trusted if len(noun) > 1 and not noun.endswith("-"))
        evidence = [
            hits.get(noun, AnimacyEvidence())._replace(frequency=self._frequency[noun])
            for noun in nouns
        ]
        seeds = [self._get_seed_label(noun, row) for noun, row in zip(nouns, evidence, strict=True)]
        if min(seeds.count(True), seeds.count(False)) < _MIN_SEED_COUNT:
            # Too few seeds to train on. Nouns without evidence are omitted, not made inanimate.
            return {
                noun: row._replace(per_cent=100 if seed or row.is_animate("all-patterns") else 0)
                for noun, row, seed in zip(nouns, evidence, seeds, strict=True)
                if seed or noun in hits
            }
        probabilities = self._classify(nouns, seeds)
        return {
            noun: row._replace(per_cent=round(100 * probability))
            for noun, row, probability in zip(nouns, evidence, probabilities, strict=True)
            if row.frequency >= _MIN_FREQUENCY or noun in hits or probability >= 0.5
        }

    def _get_seed_label(self, noun: str, evidence: AnimacyEvidence) -> bool | None:
        """Return a label if the direct cues are conclusive, else None."""
        person, thing = self._cue_counts[True][noun], self._cue_counts[False][noun]
        balance = person + evidence.all_animate - 2 * (thing + evidence.all_inanimate)
        ratio = balance / evidence.frequency
        if (person >= 3 and ratio >= 0.15) or noun in self._basic_nouns:
            return True
        return False if evidence.frequency >= 8 and ratio < 0.01 else None

    def _classify(self, nouns: list[str], seeds: list[bool | None]) -> list[float]:
        from scipy.special import expit
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold

        compounds = self._load_compounds()
        vectors = DictVectorizer().fit_transform(
            self._extract_features(noun, compounds) for noun in nouns
        )
        vectors.indices, vectors.indptr = (
            vectors.indices.astype(np.int32),
            vectors.indptr.astype(np.int32),
        )
        animate_seeds = {noun for noun, seed in zip(nouns, seeds, strict=True) if seed}
        seeds = [
            compounds.head(noun) in animate_seeds or seed if seed is not None else None
            for noun, seed in zip(nouns, seeds, strict=True)
        ]
        seed_indices = np.flatnonzero([seed is not None for seed in seeds])
        labels = np.array(list(map(bool, seeds)))
        classifier = LogisticRegression(
            C=10, class_weight="balanced", solver="liblinear", random_state=0
        )
        basic = np.flatnonzero([noun in self._basic_nouns for noun in nouns]).repeat(_BASIC_WEIGHT)
        # The seeds are noisy, so drop those that cross-validation misclassifies.
        for _ in range(_DENOISING_ROUNDS):
            held_out = np.empty(len(seed_indices))
            for train_fold, test_fold in StratifiedKFold().split(
                seed_indices, labels[seed_indices]
            ):
                rows = np.concatenate([seed_indices[train_fold], basic])
                classifier.fit(vectors[rows], labels[rows])
                held_out[test_fold] = classifier.decision_function(vectors[seed_indices[test_fold]])
            seed_indices = seed_indices[
                np.where(
                    labels[seed_indices],
                    held_out > _DENOISING_THRESHOLD,
                    held_out < _DENOISING_THRESHOLD,
                )
            ]
        rows = np.concatenate([seed_indices, basic])
        classifier.fit(vectors[rows], labels[rows])
        scores = dict(
            zip(
                nouns,
                (classifier.decision_function(vectors) - _DECISION_MARGIN).tolist(),
                strict=True,
            )
        )
        scores |= dict.fromkeys(self._basic_nouns, _BASIC_NOUN_LOGIT)
        return list(expit([self._smooth_logit(noun, scores, compounds) for noun in nouns]).tolist())

    def _smooth_logit(
        self, noun: str, scores: dict[str, float], compounds: CompoundSplitter
    ) -> float:
        """Smooth a noun's logit towards that of its compound head, the more the rarer it is."""
        head, count = compounds.head(noun), self._frequency[noun]
        has_head = head != noun and head in scores and self._frequency[head] > count
        prior, weight = (scores[head], _HEAD_WEIGHT) if has_head else (_PRIOR, _PRIOR_WEIGHT)
        return (count * scores[noun] + weight * prior) / (count + weight)

    def _extract_features(self, noun: str, compounds: CompoundSplitter) -> dict[str, float]:
        contexts = self._contexts[noun]
        total = contexts.total()
        features = {context: (count / total) ** 0.5 for context, count in contexts.items()}
        features |= {f"ends {noun[-size:]}": 0.2 for size in range(2, 7)}
        return features | {f"head {compounds.head(noun)}": 0.4}

    def save(self, directory: Path) -> str:
        rows = self.compute_evidence()
        counts = [
            sum(bool(row.is_animate(method)) for row in rows.values())
            for method in ("whole", "all-patterns", "low-risk")
        ]
        if not any(counts):
            raise InsufficientDataError(
                "no pattern, title or chain marks a noun as animate; give more text"
            )
        write_table(
            make_language_directory(directory, self._language) / ANIMACY_FILE,
            AnimacyEvidence._fields,
            rows,
        )
        return "{:,} animate nouns; {:,} by all patterns alone, {:,} by the low-risk ones".format(
            *counts
        )
