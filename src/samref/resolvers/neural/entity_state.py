"""The attributes that percolate along a chain, and the cannot-link constraints on them."""

from dataclasses import dataclass, field

from samref.document import KnownEntity
from samref.languages import TITLE_GENDERS
from samref.linguistics.names import PersonName
from samref.resolvers.attributes import MentionAttributes
from samref.resolvers.neural.name_index import NameIndex, NameWords

_GENDER_MAJORITY = 4  # the ratio by which one gender's mentions must outnumber the other's
_MAX_NAMES_PER_ENTITY = 12  # bounds the time of a constraint check


@dataclass(slots=True, eq=False)
class EntityState:
    """A node of a union-find forest. Only a root's attributes are current."""

    first_mention: int
    parent: "EntityState | None" = None
    person_names: tuple[PersonName, ...] = ()
    frequent_names: tuple[PersonName, ...] = ()
    is_named: bool = False
    masculine_count: int = 0
    feminine_count: int = 0
    known: KnownEntity | None = None
    #: The entities that this one cannot be merged with, and the name of the constraint.
    conflicts: dict["EntityState", str] = field(default_factory=dict)

    @property
    def gender(self) -> str:
        masculine, feminine = self.masculine_count, self.feminine_count
        if masculine and masculine >= _GENDER_MAJORITY * feminine:
            return "Masc"
        return "Fem" if feminine and feminine >= _GENDER_MAJORITY * masculine else ""

    def may_conflict_with(self, other: "EntityState") -> bool:
        """A fast precondition of every constraint on names and gender."""
        return bool(
            (self.is_named and other.is_named)
            or (self.masculine_count and other.feminine_count)
            or (self.feminine_count and other.masculine_count)
        )

    def find_root(self) -> "EntityState":
        state = self
        while state.parent:
            state.parent = state.parent.parent or state.parent
            state = state.parent
        return state

    def merge(self, child: "EntityState") -> None:
        child.parent = self
        self.first_mention = min(self.first_mention, child.first_mention)
        self.masculine_count += child.masculine_count
        self.feminine_count += child.feminine_count
        self.known = self.known or child.known
        if child.is_named:
            self.is_named = True
            self.person_names = _merge_names(self.person_names, child.person_names)
            self.frequent_names = _merge_names(self.frequent_names, child.frequent_names)
        self.conflicts.pop(child, None)
        for state in child.conflicts:
            if state is not self:
                self.conflicts[state] = state.conflicts[self] = state.conflicts.pop(child)


def _merge_names(
    first: tuple[PersonName, ...], second: tuple[PersonName, ...]
) -> tuple[PersonName, ...]:
    return tuple(dict.fromkeys(first + second))[:_MAX_NAMES_PER_ENTITY]


def create_entity_states(rows: list[MentionAttributes], names: NameIndex) -> list[EntityState]:
    """Return one singleton entity for each mention."""
    states = list(map(EntityState, range(len(rows))))
    for index, row in enumerate(rows):
        state, gender, known = states[index], row.natural_gender, row.mention.known
        if name := names.names.get(index):
            state.is_named = True
            if row.is_person_name:
                state.person_names = (name,)
            if frequent_name := names.get_frequent_name(name):
                state.frequent_names = (frequent_name,)
            if not known and (name.title or len(name.words) == 1):
                gender = TITLE_GENDERS.get(name.title, "")  # a bare word may be a surname
        if known:
            state.known, state.is_named = known, True
        if gender:
            state.masculine_count, state.feminine_count = (1, 0) if gender == "Masc" else (0, 1)
    return states


def have_different_full_names(first: EntityState, second: EntityState, _: NameIndex) -> bool:
    """ "Ola Berg" and "Per Berg", "Ola Berg" and "Per Moe", or "herr Berg" and "fru Berg"."""
    return any(
        _are_different_people(name, other)
        for name in first.person_names
        for other in second.person_names
    )


def have_different_frequent_names(
    first: EntityState, second: EntityState, names: NameIndex
) -> bool:
    return any(
        names.are_distinct_people(name, other)
        for name in first.frequent_names
        for other in second.frequent_names
    )


def have_different_genders(first: EntityState, second: EntityState, _: NameIndex) -> bool:
    return {first.gender, second.gender} == {"Masc", "Fem"}


def _are_different_people(first: PersonName, second: PersonName) -> bool:
    if {TITLE_GENDERS.get(first.title), TITLE_GENDERS.get(second.title)} == {"Masc", "Fem"}:
        return True
    if not first.given_names or not second.given_names:
        return False
    if first.surname == second.surname:
        return not _have_common_word(first.given_names, second.given_names)
    return not _have_common_word(first.words, second.words)


def _have_common_word(first: NameWords, second: NameWords) -> bool:
    """An initial or a prefix also matches: "K." and "Kari", "Fred" and "Fredrik"."""
    if first == second:
        return True
    first_parts, second_parts = (
        " ".join(words).replace("-", " ").replace(".", " ").split() for words in (first, second)
    )
    return any(a.startswith(b) or b.startswith(a) for a in first_parts for b in second_parts)
