"""Adding the tables that a user mined to the bundled ones."""

from samref.knowledge.animacy.lexicon import AnimacyEvidence
from samref.knowledge.tables import CountTable


def sum_tables(first: CountTable, second: CountTable) -> CountTable:
    table = first | second
    for word in first.keys() & second.keys():
        table[word] = tuple(a + b for a, b in zip(first[word], second[word], strict=True))
    return table


def merge_animacy_tables(first: CountTable, second: CountTable) -> CountTable:
    """Sum the counts. A noun in both tables gets the probability from the larger corpus."""
    larger = max(first, second, key=_count_noun_tokens)
    table = sum_tables(first, second)
    for noun in first.keys() & second.keys():
        per_cent = AnimacyEvidence(*larger[noun]).per_cent
        table[noun] = AnimacyEvidence(*table[noun])._replace(per_cent=per_cent)
    return table


def _count_noun_tokens(table: CountTable) -> int:
    column = AnimacyEvidence._fields.index("frequency")
    return sum(row[column] for row in table.values())
