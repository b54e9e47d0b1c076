"""SynLex, the graded Swedish synonym list. It is not bundled: the user supplies its XML file."""

from pathlib import Path
from xml.etree import ElementTree

from samref.errors import SamrefError


class SynLex:
    """The synonym pairs in the XML file `path`. Raises SamrefError if it is not SynLex."""

    def __init__(self, path: str | Path) -> None:
        self._levels: dict[str, dict[str, float]] = {}
        try:
            for pair in ElementTree.parse(path).iter("syn"):
                first, second = ((pair.findtext(tag) or "").lower() for tag in ("w1", "w2"))
                for word, other in ((first, second), (second, first)):
                    self._levels.setdefault(word, {})[other] = float(pair.get("level", ""))
        except (ElementTree.ParseError, ValueError) as error:
            raise SamrefError(f"{path}: not SynLex's XML ({error}); give synpairs.xml") from error
        if not self._levels:
            raise SamrefError(f"{path}: no <syn> pairs; give SynLex's synpairs.xml")

    def get_synonymy_level(self, first: str, second: str) -> float | None:
        """Return a level from 3 (related) to 5 (synonyms), or None for an unlisted pair."""
        return self._levels.get(first.lower(), {}).get(second.lower())

    def get_synonyms(self, word: str) -> list[tuple[str, float]]:
        return sorted(self._levels.get(word.lower(), {}).items(), key=lambda pair: -pair[1])
