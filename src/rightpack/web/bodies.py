"""What several routes take and give, other than JSON answers."""

import base64
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request, Response
from pydantic import BaseModel, ConfigDict

from rightpack.checking.check import MOST_PHOTOS
from rightpack.domain.picture import Picture
from rightpack.imaging.read import encode_jpeg
from rightpack.web.settings import MAX_UPLOAD_MB

# Ids travel in the query and not in the path, because they may hold slashes.
OrderId = Annotated[str, Query(description="The order's number.")]
OptionalOrderId = Annotated[str | None, Query(description="Leave it out for packs that belong to no order.")]
Key = Annotated[
    str | None,
    Header(alias="Idempotency-Key", description="Any text that is new for each step. A retry with it changes nothing."),
]
Limit = Annotated[
    int | None,
    Query(ge=1, le=500, description="Give only so many lines, problems and latest packs. `totals` counts them all."),
]


class Sent(BaseModel):
    """A JSON request body. A misspelt field is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")


async def _whole_body(request: Request) -> bytes:
    return await request.body()


File = Annotated[bytes, Depends(_whole_body)]
"""Put it after the parameter that checks the caller, so that a stranger's upload is never read."""

_BINARY = {"schema": {"type": "string", "format": "binary"}}
TAKES_FILE: dict[str, Any] = {
    "max_body_size": MAX_UPLOAD_MB * 1_000_000,
    "openapi_extra": {
        "requestBody": {
            "required": True,
            "description": f"The file itself, of at most {MAX_UPLOAD_MB} MB.",
            "content": {"application/octet-stream": _BINARY},
        }
    },
}


async def _form_files(request: Request) -> list[bytes]:
    async with request.form(max_files=MOST_PHOTOS, max_fields=0) as form:
        return [await each.read() for _, each in form.multi_items() if not isinstance(each, str)]


Files = Annotated[list[bytes], Depends(_form_files)]
"""Those of a form, in their order. Like `File`, it belongs after the parameter that checks the caller."""

_PHOTOS = {"type": "object", "properties": {"photo": {"type": "array", "items": _BINARY["schema"]}}}
TAKES_FILES: dict[str, Any] = {
    **TAKES_FILE,
    "openapi_extra": {
        "requestBody": {
            "required": True,
            "description": f"A form of files, with at most {MAX_UPLOAD_MB} MB in all.",
            "content": {"multipart/form-data": {"schema": _PHOTOS}},
        }
    },
}


class Jpeg(Response):
    media_type = "image/jpeg"


def data_url(picture: Picture | None, quality: int = 88) -> str | None:
    if picture is None:
        return None
    return "data:image/jpeg;base64," + base64.b64encode(encode_jpeg(picture, quality)).decode()


def printable(html: str) -> Response:
    """A page that carries its own styles and pictures, and runs no script."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    return Response(html, media_type="text/html", headers={"Content-Security-Policy": policy})
