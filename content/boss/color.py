"""A colour, as designers write one."""

from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, ValidationError

from ...base.exact import round_half_up
from ..core.schema import Schema, Share, Text


class Rgba(Schema):
    """Red, green, blue and opacity, each from 0 to 1, as Unity writes a colour."""

    r: Share
    g: Share
    b: Share
    a: Share | None = None


def _as_hex(written: Any) -> Any:
    if not isinstance(written, dict):
        return written
    try:
        color = Rgba.model_validate(written)
    except ValidationError:
        raise ValueError("a colour has r, g, b and perhaps a, each from 0 to 1") from None
    return "#" + "".join(
        f"{round_half_up(part * 255):02x}" for _, part in color if part is not None
    )


Color: TypeAlias = Annotated[Text, BeforeValidator(_as_hex, json_schema_input_type=str | Rgba)]
"""A name or hex, which stays as it is, or `{r, g, b, a}`, which becomes hex."""
