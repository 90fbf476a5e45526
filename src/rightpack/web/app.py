"""The station's HTTP API and page, as one ASGI application."""

import mimetypes
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from rightpack.web import routes
from rightpack.web.errors import ErrorJson, explain_errors
from rightpack.web.guard import Guard
from rightpack.web.services import Services
from rightpack.web.settings import MAX_JSON_MB

_STATIC = Path(__file__).parent / "static"
_DESCRIPTION = """Everything that the station page does. An aid to a pharmacist, not a certified medical device.

Send an API token as `Authorization: Bearer TOKEN`, and a new `Idempotency-Key` with each step of a check.
A file is the request's body itself, not a form."""


def routers() -> list[APIRouter]:
    """The `router` of every module in `web/routes`. No request may fit two of them, so their order means nothing."""
    return [import_module(f"{routes.__name__}.{found.name}").router for found in pkgutil.iter_modules(routes.__path__)]


def create_app(services: Services) -> ASGIApp:
    """The ASGI application. It watches the workstation's camera for as long as it runs."""

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        services.workstation.camera.start()
        yield
        await run_in_threadpool(services.workstation.camera.stop, cut_off=True)
        await run_in_threadpool(services.uploads.close)

    app = FastAPI(
        title="rightpack",
        version=version("rightpack"),
        description=_DESCRIPTION,
        docs_url=None,  # both of FastAPI's own load their scripts from the internet
        redoc_url=None,
        lifespan=lifespan,
        max_body_size=MAX_JSON_MB * 1_000_000,
        responses={"default": {"model": ErrorJson, "description": "A refusal, with its cause"}},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False},
    )
    app.state.services = services
    explain_errors(app)
    for router in routers():
        app.include_router(router)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def api_viewer() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    mimetypes.add_type("text/javascript", ".js")  # some Windows machines say text/plain, which browsers do not run
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    return Guard(app, services.settings)
