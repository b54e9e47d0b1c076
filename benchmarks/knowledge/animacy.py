"""The bundled animacy tables."""

from pathlib import Path

from benchmarks.common.goals import TargetChecker
from benchmarks.common.samples import load_labelled_sample
from samref.knowledge import Knowledge
from samref.knowledge.animacy.lexicon import ANIMACY_METHODS
from samref.knowledge.tables import read_word_list
from samref.languages import LANGUAGES

MIN_FREQUENCY = 5
SAMPLE_SIZE = 200


def main(data: Path) -> None:
    targets, animacy = TargetChecker(), Knowledge("nb").animacy
    animate, inanimate = (
        {word.lower() for word in read_word_list(data / "lexicons" / f"nb-{name}.txt")}
        for name in ("animate", "inanimate")
    )
    lemmas = {
        word for word in animate ^ inanimate if animacy.evidence(word).frequency >= MIN_FREQUENCY
    }
    lemmas -= LANGUAGES["nb"].animate_seed_nouns  # which the miner is given
    expected = lemmas & animate
    print(f"{len(lemmas):,} listed Bokmål lemmas, {len(expected):,} of them animate")
    for method in ANIMACY_METHODS:
        predicted = {word for word in lemmas if animacy.is_animate(word, method)}
        precision, recall = (
            100 * len(predicted & expected) / len(words) for words in (predicted, expected)
        )
        print(f"{method}: precision {precision:.1f}, recall {recall:.1f}")
        if method == "whole":
            targets.check_min("precision", precision, 90)
            targets.check_min("recall", recall, 70)
    for language in ("nb", "nn", "sv"):
        animacy = Knowledge(language).animacy
        print(
            f"\n{language}:",
            ", ".join(f"{name} {len(animacy.ranked(name)):,}" for name in ANIMACY_METHODS),
        )
        if language != "nn":
            targets.check_min("animate nouns", len(animacy.ranked()), 3000)
            labels = list(
                load_labelled_sample(f"animacy-{language}", animacy.ranked(), SAMPLE_SIZE).values()
            )
            targets.check_min(
                "per cent correct, model-labelled", 100 * labels.count("animate") / SAMPLE_SIZE, 90
            )
    targets.exit_with_status()
