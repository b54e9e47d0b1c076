"""Maps the names stored in model formats 1 and 2 to the current ones."""

from typing import Any

_CONFIG_KEYS = {
    "special": "special_token_ids",
    "pos": "pos_labels",
    "features": "morphology_labels",
    "tags": "tag_pairs",
    "relations": "relation_labels",
}
#: For each graph, its renamed inputs and outputs.
_TENSOR_NAMES = {
    "analyser": {
        "pieces": "input_ids",
        "attended": "attention_mask",
        "first_piece": "first_subword_indices",
        "last_piece": "last_subword_indices",
        "stretch": "segment_ids",
        "traits": "orthographic_features",
        "features": "morphology",
        "name": "ner",
    },
    "antecedents": {
        "words": "word_vectors",
        "widths": "span_length_buckets",
        "features": "pair_features",
        "kept": "top_k_indices",
    },
}
#: For each graph, its renamed torch submodules.
_MODULE_NAMES = {
    "analyser": {
        "traits": "orthographic_embedding",
        "word": "word_projection",
        "tagging": "tagger_mlp",
        "referring": "mention_mlp",
        "pos": "pos_classifier",
        "features": "morphology_classifier",
        "lemma": "lemma_classifier",
        "name": "ner_classifier",
        "mention": "mention_classifier",
        "arc": "arc_pointer",
        "start": "start_pointer",
        "end": "end_pointer",
    },
    "labeller": {"pair": "pair_mlp", "relation": "relation_classifier"},
    "antecedents": {
        "phrase": "span_mlp",
        "width": "span_length_embedding",
        "new_entity": "new_entity_scorer",
        "as_anaphor": "anaphor_projection",
        "as_candidate": "candidate_projection",
        "product": "product_projection",
        "features": "pair_feature_embedding",
        "linguistic": "linguistic_feature_embedding",
        "fine": "fine_scorer",
    },
}
_PARAMETER_NAMES = {"down": "lora_a", "up": "lora_b", "damping": "input_scale"}


def migrate_config(content: dict[str, Any]) -> dict[str, Any]:
    return {_CONFIG_KEYS.get(key, key): value for key, value in content.items()}


def migrate_tensor_name(graph_name: str, name: str) -> str:
    return _TENSOR_NAMES.get(graph_name, {}).get(name, name)


def migrate_weight_name(name: str) -> str:
    """`name` is a key of the network's state dict, with or without a quantization suffix."""
    graph_name, *path = name.split(".")
    if path:
        path[0] = _MODULE_NAMES.get(graph_name, {}).get(path[0], path[0])
    return ".".join([graph_name, *(_PARAMETER_NAMES.get(part, part) for part in path)])
