"""The pipeline stage that fills `Document.relations`."""

from samref.document import Document, Entity, Link, Mention, Relation
from samref.entities.canonical_names import assign_canonical_names
from samref.entities.clustering import cluster_mentions
from samref.entities.relations.bridging import load_bridging_model
from samref.entities.relations.context import RelationContext
from samref.entities.relations.split import SplitPrediction, load_split_model
from samref.errors import check_choice
from samref.inference.model import Model
from samref.knowledge.store import KnowledgeRegistry
from samref.languages import OTHER_LANGUAGE

RELATION_MODES = ("split", "all", "none")


class RelationPredictor:
    def __init__(self, mode: str, model: Model, knowledge_registry: KnowledgeRegistry) -> None:
        check_choice("relations", mode, RELATION_MODES)
        self._knowledge_registry = knowledge_registry
        self.split_model = None if mode == "none" else load_split_model()
        self.bridging_model = load_bridging_model() if mode == "all" else None
        if self.bridging_model:
            self.bridging_model.check_vector_space(model)

    def annotate_document(
        self, document: Document, links: list[Link], singletons: bool, min_confidence: float
    ) -> None:
        """Set the relations of a document that has been clustered from `links`.

        The document is clustered again if split antecedents contradict a link.
        """
        if self.split_model is None or document.language == OTHER_LANGUAGE:
            return
        knowledge = self._knowledge_registry.get_knowledge(document)
        context = RelationContext(document, knowledge)
        splits = list(self.split_model.predict_splits(context, min_confidence))
        revised_links = _revise_links(context, links, splits)
        if revised_links != links:
            cluster_mentions(document, revised_links, singletons, min_confidence)
            context = RelationContext(document, knowledge)
        document.relations = _build_split_relations(context, splits)
        if self.bridging_model:
            plurals = {relation.anaphor for relation in document.relations}
            document.relations += [
                Relation("bridge", bridge.anaphor, context.get_entity(bridge.antecedent))
                for bridge in self.bridging_model.predict_bridges(context, min_confidence)
                if bridge.anaphor not in plurals
            ]
            document.relations.sort(key=lambda relation: relation.anaphor.start)
        antecedents = dict.fromkeys(relation.antecedent for relation in document.relations)
        if unlisted := [entity for entity in antecedents if not entity.id]:
            assign_canonical_names(document, unlisted)


def _revise_links(
    context: RelationContext, links: list[Link], splits: list[SplitPrediction]
) -> list[Link]:
    """Drop the links of split anaphors, and link the anaphors that have the same members."""
    anaphors = {split.anaphor for split in splits}
    revised_links = [link for link in links if link.anaphor not in anaphors]
    previous_anaphors: dict[frozenset[Entity], Mention] = {}
    for anaphor, antecedents, probability in splits:
        members = frozenset(map(context.get_entity, antecedents))
        if members in previous_anaphors:
            revised_links.append(Link(anaphor, previous_anaphors[members], probability))
        previous_anaphors[members] = anaphor
    return revised_links


def _build_split_relations(
    context: RelationContext, splits: list[SplitPrediction]
) -> list[Relation]:
    """CorefUD allows one set per entity, with at least two members and without the entity."""
    relations = []
    plural_entities: set[Entity] = set()
    for anaphor, antecedents, _ in splits:
        entity = context.get_entity(anaphor)
        members = dict.fromkeys(map(context.get_entity, antecedents))
        if len(members) > 1 and entity not in members and entity not in plural_entities:
            plural_entities.add(entity)
            relations += [Relation("split", anaphor, member) for member in members]
    return relations
