"""The spaCy component, registered by entry point: nlp.add_pipe("samref")."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

import samref
from samref.document import Document, Edit, Entity
from samref.integrations import spacy_assets
from samref.integrations.error_isolation import InputText, resolve_with_error_isolation

ErrorHandler = Callable[[str, Any, list[Doc], Exception], Any]

SPAN_GROUP_PREFIX = "coref_clusters_"
# An empty group for the edits that belong to no single entity, as for a split antecedent.
_EDITS_GROUP = "coref_edits"
_GROUP_PREFIXES = (SPAN_GROUP_PREFIX, _EDITS_GROUP)
_DEFAULT_CONFIG: dict[str, Any] = {
    "resolver": "neural",
    "model": "small",
    "language": "auto",
    "singletons": False,
    "jobs": None,
    "knowledge": None,
    "min_confidence": 0.0,
    "entities": None,
    "device": "cpu",
    "relations": "split",
    "replace": "pronouns",
    "style": "replace",
    "once": None,
    "named_only": False,
}


class SamrefComponent:
    """Resolves `doc.text` with Samref's tokenizer, and aligns the mentions to spaCy's tokens."""

    def __init__(
        self,
        name: str,
        load_options: dict[str, Any],
        rewrite_options: dict[str, Any],
        error_handler: ErrorHandler,
    ) -> None:
        self.name = name
        self._load_options = load_options
        self._rewrite_options = rewrite_options
        self._error_handler = error_handler
        self._asset_paths = spacy_assets.find_asset_paths(load_options)
        # Validate the options now, except the paths: `spacy.load` calls this with the paths of the
        # machine that saved the pipeline, and `from_disk` then replaces them.
        pipeline = self._load_pipeline(dict.fromkeys(self._asset_paths))
        pipeline([]).edits(**rewrite_options)
        if not self._asset_paths:
            self._pipeline = pipeline

    @cached_property
    def _pipeline(self) -> "samref.Pipeline":
        return self._load_pipeline({**self._asset_paths})

    def _load_pipeline(self, asset_paths: dict[str, Path | None]) -> "samref.Pipeline":
        return samref.load(**spacy_assets.apply_asset_paths(self._load_options, asset_paths))

    def __getstate__(self) -> dict[str, Any]:
        """Omit the pipeline: a spawned process loads the model itself."""
        return {name: value for name, value in vars(self).items() if name != "_pipeline"}

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate_doc(doc, self._pipeline(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """As in spaCy's components, a failing doc goes to the error handler and is not yielded."""
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            inputs = [InputText(doc.text) for doc in batch]
            results = resolve_with_error_isolation(self._pipeline, inputs)
            for doc, result in zip(batch, results, strict=True):
                try:
                    if isinstance(result, Exception):
                        raise result
                    yield self._annotate_doc(doc, result)
                except Exception as error:
                    self._error_handler(self.name, self, [doc], error)

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy the known entities, knowledge directory and custom models into `path`."""
        spacy_assets.save_assets(self._asset_paths, Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "SamrefComponent":
        """Use the copies in `path` instead of the paths in the config."""
        if saved_paths := spacy_assets.load_asset_paths(Path(path)):
            self._asset_paths |= saved_paths
            vars(self).pop("_pipeline", None)
        return self

    def _annotate_doc(self, doc: Doc, document: Document) -> Doc:
        for key in [key for key in doc.spans if key.startswith(_GROUP_PREFIXES)]:
            del doc.spans[key]
        edits: dict[int, list[list[Any]]] = defaultdict(list)
        for edit in document.edits(**self._rewrite_options):
            edits[edit.entity].append([edit.start, edit.end, edit.replacement])
        for entity in document.entities:
            key = f"{SPAN_GROUP_PREFIX}{entity.id}"
            # DocBin stores a span group's attributes even with store_user_data=False.
            attributes = _get_group_attributes(entity) | {"edits": edits[entity.id]}
            doc.spans[key] = SpanGroup(
                doc, name=key, attrs=attributes, spans=_create_spans(doc, entity)
            )
        if edits[0]:
            doc.spans[_EDITS_GROUP] = SpanGroup(doc, name=_EDITS_GROUP, attrs={"edits": edits[0]})
        return doc


def _get_group_attributes(entity: Entity) -> dict[str, Any]:
    return {
        "name": entity.name,
        "type": entity.type,
        "known_id": entity.known and entity.known.id,
        "confidences": [mention.confidence for mention in entity.mentions],
    }


def _create_spans(doc: Doc, entity: Entity) -> list[Span]:
    """Mention boundaries inside a spaCy token are expanded to the token's boundaries."""
    spans = (
        doc.char_span(mention.start, mention.end, alignment_mode="expand")
        for mention in entity.mentions
    )
    return [span for span in spans if span is not None]


def _get_resolved_text(doc: Doc) -> str:
    from samref.rewriting import apply_edits

    groups = (group for key, group in doc.spans.items() if key.startswith(_GROUP_PREFIXES))
    edits = sorted(tuple(edit) for group in groups for edit in group.attrs.get("edits", ()))
    return apply_edits(doc.text, (Edit(start, end, "", text, 0) for start, end, text in edits))


if not Doc.has_extension("resolved_text"):
    Doc.set_extension("resolved_text", getter=_get_resolved_text)


@Language.factory(
    "samref", default_config=_DEFAULT_CONFIG, assigns=["doc.spans", "doc._.resolved_text"]
)
def make_component(
    nlp: Language,
    name: str,
    resolver: str,
    model: str,
    language: str,
    singletons: bool,
    jobs: int | None,
    knowledge: str | None,
    min_confidence: float,
    entities: Any,
    device: str,
    relations: str,
    replace: str,
    style: str,
    once: str | None,
    named_only: bool,
) -> SamrefComponent:
    """Create the component from the arguments of `samref.load` and `Document.resolved`."""
    Doc.set_extension("resolved_text", getter=_get_resolved_text, force=True)
    load_options = {
        "resolver": resolver,
        "model": model,
        "language": language,
        "singletons": singletons,
        "jobs": jobs,
        "knowledge": knowledge,
        "min_confidence": min_confidence,
        "entities": entities,
        "device": device,
        "relations": relations,
    }
    rewrite_options = {"replace": replace, "style": style, "once": once, "named_only": named_only}
    return SamrefComponent(name, load_options, rewrite_options, nlp.default_error_handler)
