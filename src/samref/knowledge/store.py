"""One language's knowledge: the bundled files, combined with the user's."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from samref.document import NAME_TYPES, Document, Name
from samref.errors import SamrefError, check_choice
from samref.knowledge import compounds
from samref.knowledge.animacy.lexicon import ANIMACY_FILE, AnimacyEvidence, AnimacyLexicon
from samref.knowledge.attachment import classifier as attachment_classifier
from samref.knowledge.lemma_candidates import generate_lemma_candidates
from samref.knowledge.merging import merge_animacy_tables, sum_tables
from samref.knowledge.names import acronyms
from samref.knowledge.names.descriptors import DESCRIPTORS_FILE, DescriptorLexicon
from samref.knowledge.names.gazetteers import GAZETTEER_FILE, LABELLED_NAMES_FILE, Gazetteer
from samref.knowledge.names.gender import GENDER_FILE, GENDERS, FirstNameLexicon, infer_name_genders
from samref.knowledge.names.label_consistency import (
    LABEL_CONSISTENCY_THRESHOLD,
    enforce_label_consistency,
    normalize_name,
)
from samref.knowledge.tables import CountTable, read_table, read_word_list
from samref.languages import LANGUAGES, get_language
from samref.languages.normalization import normalize_token

if TYPE_CHECKING:
    from samref.knowledge.word_spaces.model import WordSpace
    from samref.learning.base import RowClassifier

BUNDLED_KNOWLEDGE_DIRECTORY = Path(__file__).parent.parent / "models" / "knowledge"
NAME_CLASSIFIERS = ("network", "memory", "maxent")
USER_LIST_NAMES = (*NAME_TYPES, *GENDERS, "animate", "inanimate", "nouns", "false-heads")

# The count that an entry in a user's list is given.
_USER_ENTRY_WEIGHT = 1000
# A listed word is taken as inflected if a base form is this many times more frequent.
_LEMMA_RATIO = 3
# The same for endings that base forms often have: "lærer" is also a plural of "lære".
_AGENT_NOUN_RATIO = 20


def is_knowledge_directory(directory: Path) -> bool:
    return any((directory / code).is_dir() for code in LANGUAGES)


class Knowledge:
    """The knowledge modules of one language. Each is loaded on first use.

    Args:
        language: "nb", "nn" or "sv".
        folder: A directory with one subdirectory per language. Its mined tables and word space are
            added to the bundled ones, its classifiers replace them, and word lists such as
            `nb/animate.txt` override both.

    Raises:
        SamrefError: The language, or the layout of the directory, is invalid.
    """

    def __init__(self, language: str, folder: str | Path | None = None) -> None:
        check_choice("language", language, LANGUAGES)
        self.language = language
        self._user_directory = None if folder is None else Path(folder)
        self._roots = [BUNDLED_KNOWLEDGE_DIRECTORY]
        if self._user_directory:
            if not is_knowledge_directory(self._user_directory):
                raise SamrefError(f"{folder}: expected a subdirectory nb, nn or sv")
            for path in (self._user_directory / language).glob("*.txt"):
                check_choice(f"{path}: the list name", path.stem, USER_LIST_NAMES)
            if not self._user_directory.samefile(BUNDLED_KNOWLEDGE_DIRECTORY):
                self._roots.insert(0, self._user_directory)
        self._languages = [language, *filter(None, [LANGUAGES[language].fallback_language])]
        self._get_classifier = cache(self._load_classifier)

    @cached_property
    def compounds(self) -> compounds.CompoundSplitter:
        lexicon = self._load_table(compounds.LEXICON_FILE, compounds.LEXICON_COLUMNS)
        lexicon |= dict.fromkeys(self._load_user_list("nouns"), (_USER_ENTRY_WEIGHT, 0))
        return compounds.CompoundSplitter(
            self.language, lexicon, self._load_user_list("false-heads")
        )

    @cached_property
    def first_names(self) -> FirstNameLexicon:
        user_entries: CountTable = dict.fromkeys(
            self._load_user_list("female"), (1, 0)
        ) | dict.fromkeys(self._load_user_list("male"), (0, 1))
        return FirstNameLexicon(self._load_table(GENDER_FILE, GENDERS) | user_entries)

    @cached_property
    def animacy(self) -> AnimacyLexicon:
        user_entries = dict.fromkeys(self._load_user_list("animate"), True) | dict.fromkeys(
            self._load_user_list("inanimate"), False
        )
        return AnimacyLexicon(
            self._load_table(ANIMACY_FILE, AnimacyEvidence._fields, merge_animacy_tables),
            self.compounds,
            user_entries,
        )

    @cached_property
    def descriptors(self) -> DescriptorLexicon:
        return DescriptorLexicon(self._load_table(DESCRIPTORS_FILE, NAME_TYPES), self.compounds)

    @cached_property
    def word_space(self) -> "WordSpace":
        from samref.knowledge.word_spaces.model import WORD_SPACE_FILE, WordSpace

        path = self._find_path(WORD_SPACE_FILE)
        space = WordSpace.load(path)
        if self._roots[0] != BUNDLED_KNOWLEDGE_DIRECTORY and path.is_relative_to(self._roots[0]):
            space.fallback = Knowledge(self.language).word_space
        return space

    def lemmatise_noun(self, word: str) -> str:
        """Find the lemma of a noun without context.

        Args:
            word: A noun in any number, definiteness and case, such as "lærerne".

        Returns:
            The base form whose compound head is the most frequent noun in the lexicon, or else
            `word` in lower case.
        """
        word = normalize_token(word).lower()
        if word in self._user_nouns:
            return word

        def score_candidate(lemma: str) -> tuple[bool, int]:
            if lemma in self._user_nouns:
                return True, _USER_ENTRY_WEIGHT
            if noun_count := self.compounds.lexicon.get(lemma, (0, 0))[0]:
                return True, noun_count
            return False, self.compounds.lexicon.get(self.compounds.head(lemma), (0, 0))[0]

        best = max(generate_lemma_candidates(word), key=score_candidate)
        is_listed, count = score_candidate(word)
        # The mined lexicon has a few inflected forms, from lemmatisation errors.
        ratio = _AGENT_NOUN_RATIO if word.endswith(("er", "ar", "or", "e")) else _LEMMA_RATIO
        return word if is_listed and count * ratio > score_candidate(best)[1] else best

    def load_base_gazetteer(self) -> Gazetteer:
        """Load the names mined from text, and those labelled in the fallback language."""
        gazetteer = Gazetteer(self._load_table(GAZETTEER_FILE, NAME_TYPES))
        for fallback in self._languages[1:]:
            gazetteer.update(
                Knowledge(fallback, self._user_directory)._load_table(
                    LABELLED_NAMES_FILE, NAME_TYPES
                )
            )
        return gazetteer

    @cached_property
    def gazetteer(self) -> Gazetteer:
        """The base gazetteer, with the names labelled in training or listed by the user."""
        gazetteer = self.load_base_gazetteer()
        gazetteer.update(read_table(self._find_path(LABELLED_NAMES_FILE), NAME_TYPES))
        gazetteer.add_names(self._user_name_types.items(), _USER_ENTRY_WEIGHT)
        return gazetteer

    def classify_names(
        self,
        document: Document,
        classifier: str = "network",
        threshold: float = LABEL_CONSISTENCY_THRESHOLD,
    ) -> list[Name]:
        """Set the type of each name. A name in the user's lists gets that list's type.

        Args:
            document: An analysed document, which is modified in place.
            classifier: "network", "memory" or "maxent".
            threshold: A name with at most this confidence follows its other occurrences.

        Returns:
            The document's names.

        Raises:
            SamrefError: The document is not analysed, or the classifier is unknown.
        """
        _check_arguments(document, "classifier", classifier, NAME_CLASSIFIERS)
        if classifier != "network" and document.names:
            from samref.knowledge.names.classifier import (
                assign_type_probabilities,
                get_name_model_filename,
            )

            assign_type_probabilities(
                document, self._get_classifier(get_name_model_filename(classifier)), self.gazetteer
            )
        enforce_label_consistency(document.names or (), threshold)
        for name in document.names or ():
            name.type = self._user_name_types.get(normalize_name(name.prose), name.type)
        return document.names or []

    def genders(self, document: Document) -> dict[str, str]:
        """Map each person name in the resolved `document` to "female" or "male", if known."""
        return infer_name_genders(document, self.first_names, LANGUAGES[self.language])

    def is_acronym(self, acronym: str, name: str) -> bool:
        """Return whether `acronym` can stand for `name`."""
        return acronyms.is_acronym(acronym, name, self.compounds)

    def find_acronyms(self, document: Document) -> dict[str, Name]:
        """Map each acronym among the names of the analysed `document` to its expansion."""
        return acronyms.find_acronyms(document, self.compounds)

    def attach(
        self, document: Document, method: str = "parser"
    ) -> list[attachment_classifier.Attachment]:
        """Attach each prepositional phrase.

        Args:
            document: An analysed document.
            method: "parser", "label-free" or "treebank".

        Returns:
            One attachment per phrase, in text order.

        Raises:
            SamrefError: The document is not analysed, or the method is unknown.
        """
        _check_arguments(document, "method", method, attachment_classifier.ATTACHMENT_METHODS)
        if method == "parser":
            return attachment_classifier.attach_with_parser(document)
        classifier = self._get_classifier(
            attachment_classifier.get_attachment_model_filename(method)
        )
        return attachment_classifier.attach_with_classifier(document, classifier, self.compounds)

    @cached_property
    def _user_name_types(self) -> dict[str, str]:
        return {
            normalize_name(name): name_type
            for name_type in NAME_TYPES
            for name in self._load_user_list(name_type)
        }

    @cached_property
    def _user_nouns(self) -> set[str]:
        return {*self._load_user_list("animate"), *self._load_user_list("inanimate")}

    def _load_classifier(self, filename: str) -> "RowClassifier":
        from samref.learning.serialization import load_classifier

        return load_classifier(self._find_path(filename))

    def _find_path(self, filename: str) -> Path:
        """Prefer this language's file to the fallback language's, and then the user's."""
        for code in self._languages:
            for root in self._roots:
                if (root / code / filename).exists():
                    return root / code / filename
        raise SamrefError(f"there is no {filename} for {self.language}; train or mine one")

    def _load_table(
        self,
        filename: str,
        columns: Sequence[str],
        merge: Callable[[CountTable, CountTable], CountTable] = sum_tables,
    ) -> CountTable:
        """Overlay this language's table on the fallback language's, and merge in the user's."""
        table: CountTable = {}
        for root in reversed(self._roots):
            root_table: CountTable = {}
            for code in reversed(self._languages):
                if (root / code / filename).exists():
                    root_table |= read_table(root / code / filename, columns)
            table = merge(table, root_table) if table else root_table
        return table

    def _load_user_list(self, name: str) -> list[str]:
        path = self._user_directory and self._user_directory / self.language / f"{name}.txt"
        return [entry.lower() for entry in read_word_list(path)] if path and path.exists() else []


class KnowledgeRegistry:
    """Selects the knowledge of each document's language."""

    def __init__(self, directory: str | Path | None = None) -> None:
        self._by_language = {code: Knowledge(code, directory) for code in LANGUAGES}

    def get_knowledge(self, document: Document) -> Knowledge:
        return self._by_language[get_language(document.language).code]

    def classify_names(
        self,
        document: Document,
        classifier: str = "network",
        threshold: float = LABEL_CONSISTENCY_THRESHOLD,
    ) -> list[Name]:
        return self.get_knowledge(document).classify_names(document, classifier, threshold)

    def attach_phrases(
        self, document: Document, method: str = "parser"
    ) -> list[attachment_classifier.Attachment]:
        return self.get_knowledge(document).attach(document, method)


def _check_arguments(document: Document, option: str, choice: str, choices: Sequence[str]) -> None:
    if not isinstance(document, Document) or (document.text.strip() and not document.tokens):
        raise SamrefError("expected an analysed document; get one with samref.load()(text)")
    check_choice(option, choice, choices)
