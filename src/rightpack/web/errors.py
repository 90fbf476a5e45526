"""Every refusal is {"error": "its cause, in plain words"}."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from rightpack.domain.errors import ConflictError, NotAllowedError, NotFoundError, RightpackError, StoreError

_STATUSES = {NotFoundError: 404, ConflictError: 409, NotAllowedError: 403, StoreError: 503, RightpackError: 400}
_FAULTS_SHOWN = 5


class ErrorJson(BaseModel):
    error: str


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(RightpackError)
    async def refused(_request: Request, error: RightpackError) -> Response:
        return _refusal(next(status for kind, status in _STATUSES.items() if isinstance(error, kind)), str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(_request: Request, error: RequestValidationError) -> Response:
        """Names the faulty fields without their values, as one may be a password."""
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:_FAULTS_SHOWN])
        return _refusal(400, "; ".join(faults))

    @app.exception_handler(HTTPException)
    async def turned_away(_request: Request, error: HTTPException) -> Response:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_request: Request, _error: ClientDisconnect) -> Response:
        return _refusal(400, "the upload was cut short")

    @app.exception_handler(Exception)
    async def failed(_request: Request, _error: Exception) -> Response:
        return _refusal(500, "the station met a fault: its log says more")


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message.encode(errors="backslashreplace").decode()}, status)
