"""The request and response models, from which the OpenAPI description is generated."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from samref.limits import MAX_DOCUMENT_LENGTH


class ResolveRequest(BaseModel):
    """Any other field is returned in `meta`."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)
    __pydantic_extra__: dict[str, JsonValue]

    text: str = Field(
        max_length=MAX_DOCUMENT_LENGTH,
        description="Plain text in Norwegian or Swedish.",
        examples=["Kari Berg kom. Hun smilte."],
    )
    id: str | int = Field("", description="Returned unchanged.")
    language: Literal["auto", "nb", "nn", "sv"] = Field(
        "auto", description="Bokmål, Nynorsk or Swedish; auto detects it."
    )


class RewriteRequest(ResolveRequest):
    """Any other field is returned in `meta`."""

    replace: Literal["pronouns", "all"] = Field(
        "pronouns", description="Replace pronouns, or also descriptions and short names."
    )
    style: Literal["replace", "bracket"] = Field(
        "replace", description='Replace the mention, or append the name: "hun [Kari Berg]".'
    )
    once: Literal["sentence", "paragraph"] | None = Field(
        None, description="Do not rewrite an entity that is already named in this unit."
    )
    named_only: bool = Field(False, description="Rewrite only entities that have a proper name.")


class ViewRequest(ResolveRequest):
    explain: bool = Field(False, description="Show the candidates and features of each link.")


class Span(BaseModel):
    """Offsets count code points in the text, and `end` is exclusive."""

    start: int
    end: int


class TextSpan(Span):
    text: str


class NamedEntity(Span):
    type: str


class Mention(TextSpan):
    head: tuple[int, int]
    kind: Literal["name", "pronoun", "description"]
    antecedent: int | None = Field(None, description="An index into the entity's mentions.")
    confidence: float | None = None


class KnownEntity(BaseModel):
    id: str | int | None
    gender: str | None


class Entity(BaseModel):
    id: int
    name: str
    type: str | None
    known: KnownEntity | None = None
    mentions: list[Mention]


class Speaker(BaseModel):
    entity: int | None
    name: str
    mention: TextSpan


class Quotation(TextSpan):
    kind: Literal["speech", "title", "other"]
    confidence: float | None = None
    speaker: Speaker | None


class Relation(BaseModel):
    """A split antecedent or a bridging link."""

    kind: Literal["split", "bridge"]
    anaphor: tuple[int, int] = Field(description="An entity's id, and an index into its mentions.")
    antecedent: int = Field(description="An entity's id.")
    label: str


class Edit(TextSpan):
    replacement: str
    entity: int


class DocumentResponse(BaseModel):
    version: int
    id: str | int
    language: Literal["nb", "nn", "sv", "other"] | None
    text: str
    meta: dict[str, Any]
    warnings: list[str] = Field([], description="Present if the result is unreliable.")


class ResolveResponse(DocumentResponse):
    sentences: list[tuple[int, int]]
    names: list[NamedEntity]
    entities: list[Entity]
    quotations: list[Quotation] = []
    relations: list[Relation] = []


class RewriteResponse(DocumentResponse):
    resolved: str
    edits: list[Edit]


class HealthResponse(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    requests: int = Field(description="Requests that are uploading, queued or running.")


class ErrorResponse(BaseModel):
    detail: str
