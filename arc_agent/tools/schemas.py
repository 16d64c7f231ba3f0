"""A tool's arguments as a JSON schema."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

# A schema is paid for on every model call, so what the model does not need is left out.
_LEFT_OUT = ("title", "maxLength", "maximum")
_SAYING_NOTHING: tuple[tuple[str, object], ...] = (
    ("default", None),
    ("default", []),
    ("default", ""),
    ("default", 0),
    # An unknown argument is refused, with the names of those that exist.
    ("additionalProperties", False),
    # No sensible call passes these bounds, and one that does is told of them.
    ("minimum", 0),
    ("minimum", 1),
    ("exclusiveMinimum", 0),
    ("minLength", 1),
    ("maxItems", 1000),
    ("maxItems", 4096),
)
_MAPS_OF_SCHEMAS = ("properties", "patternProperties")
_LISTS_OF_SCHEMAS = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLE_SCHEMAS = ("items", "additionalProperties")


class _WithoutNulls(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> Any:
        return self.generate_inner(schema["schema"])


def input_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    whole = arguments.model_json_schema(schema_generator=_WithoutNulls)
    definitions = whole.pop("$defs", {})
    whole.pop("description", None)

    def shortened(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        if "$ref" in schema:
            schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
        result = {}
        for keyword, value in schema.items():
            if keyword in (*_LEFT_OUT, "$ref") or (keyword, value) in _SAYING_NOTHING:
                continue
            # The keys of these maps are the names of arguments, and never keywords.
            if keyword in _MAPS_OF_SCHEMAS:
                value = {name: shortened(part) for name, part in value.items()}
            elif keyword in _LISTS_OF_SCHEMAS:
                value = [shortened(part) for part in value]
            result[keyword] = shortened(value) if keyword in _SINGLE_SCHEMAS else value
        return result

    short: dict[str, Any] = shortened(whole)
    return short
