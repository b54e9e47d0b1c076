"""The must-link constraints between a name and the entity that had it before."""

from samref.resolvers.neural.entity_state import EntityState, have_different_full_names
from samref.resolvers.neural.entity_tracker import EntityTracker, EntityWeights


class NameMatcher:
    def __init__(self, tracker: EntityTracker) -> None:
        self._tracker, self._names = tracker, tracker.names
        #: The last mention of each name and known entity, or the first of a frequent name.
        self._mention_by_name: dict[object, int] = {}

    def add_mention(self, mention: int) -> None:
        if known := self._tracker.rows[mention].mention.known:
            self._mention_by_name[known] = mention
        if name := self._names.names.get(mention):
            self._mention_by_name[name] = mention
            if frequent_name := self._names.get_frequent_name(name):
                self._mention_by_name.setdefault(frequent_name, mention)

    def find_match(self, anaphor: int, weights: EntityWeights) -> int | None:
        """Return an earlier mention that the anaphor must corefer with because of its name."""
        tracker, name = self._tracker, self._names.names.get(anaphor)
        row = tracker.rows[anaphor]
        if row.mention.known:
            return self._mention_by_name.get(row.mention.known)
        if name is None:
            return None
        if (match := self._match_frequent_name(anaphor, weights)) is not None:
            return match
        match = self._mention_by_name.get(name)
        if match is None or self._names.is_ambiguous(name) or not tracker.can_link(anaphor, match):
            return None
        is_distant = anaphor - match > tracker.config.distant_name_distance
        if is_distant and "distant_name" in tracker.enabled:
            return match
        return match if row.is_person_name and self.find_unnamed_chain(match, weights) else None

    def find_unnamed_chain(self, named_mention: int, weights: EntityWeights) -> EntityState | None:
        """Return a chain without a name that the network prefers to the name's entity."""
        tracker = self._tracker
        if "unnamed_chain" in tracker.enabled:
            for state, weight in weights.items():
                is_preferred = weight > tracker.config.merge_threshold and not state.is_named
                if is_preferred and tracker.can_link(state.first_mention, named_mention):
                    return state
        return None

    def _match_frequent_name(self, anaphor: int, weights: EntityWeights) -> int | None:
        tracker = self._tracker
        name = self._names.get_frequent_name(self._names.names[anaphor])
        if name is None or "frequent_name" not in tracker.enabled:
            return None
        if self._names.is_ambiguous(name):
            referents = [
                state
                for state, weight in weights.items()
                if weight and any(name.surname in other.words for other in state.person_names)
            ]
            if referents:
                return max(referents, key=weights.__getitem__).first_mention
        match = self._mention_by_name.get(name)
        if match is None:
            return None
        entities = tracker.get_entity(anaphor), tracker.get_entity(match)
        return None if have_different_full_names(*entities, self._names) else match
