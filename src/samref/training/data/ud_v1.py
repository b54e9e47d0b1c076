"""Converts Universal Dependencies version 1 trees to version 2.

An annotation that cannot be converted reliably is cleared, and so is not trained on.
"""

from samref.document import ROOT, Document, Token

_POS = {"CONJ": "CCONJ", "DT": "PRON"}
_RELATIONS = {
    "dobj": "obj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "nmod:agent": "obl:agent",
    "neg": "advmod",
    "name": "flat:name",
}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "DET")


def convert_ud_v1(document: Document) -> None:
    tokens = document.tokens
    children: list[list[int]] = [[] for _ in tokens]
    for index, token in enumerate(tokens):
        if token.head is not None and token.head != ROOT:
            children[token.head].append(index)
        token.features = None
        token.pos = (
            "AUX" if token.relation in ("aux", "cop") else _POS.get(token.pos or "", token.pos)
        )
        token.relation = _RELATIONS.get(token.relation or "", token.relation)

    ambiguous: list[Token] = []
    for head, dependents in zip(tokens, children, strict=True):
        relations = [tokens[index].relation for index in dependents]
        conjuncts = [index for index in dependents if tokens[index].relation == "conj"]
        for index in dependents:
            token = tokens[index]
            next_conjunct = next((conjunct for conjunct in conjuncts if conjunct > index), None)
            if token.relation == "nmod" and head.pos not in _NOMINAL:
                token.relation = "obl"
            elif token.relation == "nmod" and "cop" in relations:
                token.relation = None
            elif token.relation == "det" and "|GEN" in (token.xpos or ""):
                token.relation = "nmod:poss"
            elif token.relation == "cc" and token.start > head.start and next_conjunct is not None:
                token.head = next_conjunct
            elif token.relation == "mwe":  # version 2 analyses most of these as phrases
                ambiguous += (token, head)
                token.pos = head.pos = None
            elif token.relation == "dep" or (token.relation == "punct" and token.text not in ".?!"):
                ambiguous.append(token)
    for token in ambiguous:
        token.head = token.relation = None
