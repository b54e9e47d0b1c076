"""Writes docs/reference/api.md from the docstrings.

Usage: python -m recipes.build_api_reference
"""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import griffe

REPOSITORY_ROOT = Path(__file__).parent.parent
API_PAGE = REPOSITORY_ROOT / "docs" / "reference" / "api.md"

#: The documented names by import path. "*" stands for the module's `__all__`.
PUBLIC_NAMES = {
    "samref": "load Pipeline Document Entity Mention KnownEntity SamrefError SamrefWarning",
    "samref.document": (
        "Token Sentence Span Name Quotation Relation Edit Chunk CandidateExplanation"
    ),
    "samref.formats": "*",
    "samref.index": "*",
    "samref.languages.identification": "identify_language",
    "samref.viewer": "write_comparison",
    "samref.scoring": "score_documents Report",
    "samref.scoring.significance": (
        "mcnemar paired_t_test paired_bootstrap conll_bootstrap SignificanceResult"
    ),
    "samref.comparing": "compare Comparison",
    "samref.knowledge": "*",
    "samref.knowledge.building": "mine_text",
    "samref.knowledge.synonyms": "SynLex",
    "samref.learning": "*",
    "samref.resolvers.classic": "train_resolver",
}

#: Members that other packages use, but that are not part of the public API.
INTERNAL_MEMBERS = {
    "corpus_fields",
    "get_span_fields",
    "has_mention_heads",
    "has_quotations",
    "has_space_after",
    "resolve_unannotated",
    "run",
    "word_vectors",
}

_INTRODUCTION = """# API reference

Generated from the docstrings by `python -m recipes.build_api_reference`.
[Python](python.md) is the introduction.
"""


def render_api_reference() -> str:
    modules = griffe.load("samref", search_paths=[REPOSITORY_ROOT / "src"]).modules_collection
    contents, sections = ["| Module | Names |", "| --- | --- |"], []
    for path, listed_names in PUBLIC_NAMES.items():
        module = modules[path]
        names = module.exports if listed_names == "*" else listed_names.split()
        members = [module[name] for name in names if not module[name].is_attribute]
        links = (f"[`{member.name}`](#{member.name.lower()})" for member in members)
        contents.append(f"| `{path}` | {', '.join(links)} |")
        sections.append(f"## {path}")
        for member in members:
            sections += _render_object(member, f"### {member.name}")
    return "\n\n".join([_INTRODUCTION.strip(), "\n".join(contents), *sections]) + "\n"


def _render_object(member: griffe.Object, heading: str) -> Iterator[str]:
    """Yield the Markdown blocks of a function, or of a class and its documented members."""
    yield heading
    if member.is_function or (_has_constructor(member) and member.name != "Pipeline"):
        yield f"```text\n{_format_signature(member)}\n```"
    yield from (_render_section(s) for s in _parse_sections(member) if s.kind.value != "attributes")
    if member.is_class:
        yield from _render_class_members(member)


def _render_class_members(cls: griffe.Class) -> Iterator[str]:
    descriptions = {
        row.name: row.description
        for owner in (*cls.mro(), cls)
        for section in _parse_sections(owner)
        if section.kind.value == "attributes"
        for row in section.value
    }
    attributes, methods = [], []
    for name, member in cls.all_members.items():
        if name in INTERNAL_MEMBERS or (name.startswith("_") and name != "__call__"):
            continue
        if member.is_function and member.docstring:
            methods.append(member)
        elif member.is_attribute:
            description = member.docstring.value if member.docstring else descriptions.get(name, "")
            if description or not (_has_constructor(cls) or "property" in member.labels):
                attributes.append((name, member.annotation, description))
    if attributes:
        yield _render_table("Attribute", attributes)
    for method in methods:
        yield from _render_object(method, f"#### {cls.name}.{method.name}")


def _has_constructor(cls: griffe.Class) -> bool:
    """Whether the class has an explicit `__init__`, as opposed to fields."""
    return "__init__" in cls.all_members and "dataclass" not in cls.labels


def _parse_sections(member: griffe.Object) -> list[griffe.DocstringSection]:
    if not member.docstring:
        # The estimators share the docstring of their first base class.
        return _parse_sections(member.mro()[0]) if "__doc__" in member.members else []
    return member.docstring.parse(
        "google", returns_multiple_items=False, returns_named_value=False, warnings=False
    )


def _format_signature(member: griffe.Object) -> str:
    parameters = []
    for parameter in member.parameters:
        if parameter.kind.value == "keyword-only" and not any(p[0] == "*" for p in parameters):
            parameters.append("*")
        if parameter.kind.value.startswith("variadic"):
            parameters.append(("**" if "keyword" in parameter.kind.value else "*") + parameter.name)
        elif parameter.default is not None:
            parameters.append(f"{parameter.name}={parameter.default}")
        elif parameter.name not in ("self", "cls"):
            parameters.append(parameter.name)
    returns = f" -> {member.returns}" if member.is_function and member.returns else ""
    signature = f"{member.name}({', '.join(parameters)}){returns}"
    return textwrap.fill(signature, 100, subsequent_indent="    ", break_on_hyphens=False)


def _render_section(section: griffe.DocstringSection) -> str:
    kind = section.kind.value
    if kind == "text":
        return section.value
    if kind == "parameters":
        rows = [(row.name, row.annotation, row.description) for row in section.value]
        return _render_table("Parameter", rows)
    if kind in ("returns", "yields"):
        return f"**{kind.title()}:** {_join_lines(section.value[0].description)}"
    if kind in ("raises", "warns"):
        items = (f"`{item.annotation}`: {_join_lines(item.description)}" for item in section.value)
        return f"**{kind.title()}** {' '.join(items)}"
    if kind == "admonition":
        return f"**{section.title}:** {section.value.description}"
    raise ValueError(f"docstring section {kind!r} is not supported; add it to _render_section")


def _render_table(title: str, rows: list[tuple[str, object, str]]) -> str:
    lines = [f"| {title} | Type | Description |", "| --- | --- | --- |"]
    for name, annotation, description in rows:
        cells = f"`{name}`", f"`{annotation}`" if annotation else "", _join_lines(description)
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines)


def _join_lines(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    API_PAGE.write_text(render_api_reference(), "utf-8")
