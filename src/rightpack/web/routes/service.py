"""For monitoring."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from rightpack.camera.health import CameraState
from rightpack.web.access import OPERATORS
from rightpack.web.services import Parts

router = APIRouter(tags=["Monitoring"])


class Health(BaseModel):
    status: Literal["ok", "degraded", "down"] = Field(
        description="degraded: the camera is blind, verdicts are late, or an intake folder cannot be served."
    )
    store: bool = Field(description="Whether the store answers.")
    camera: CameraState | None = Field(description="null if none is on.")


@router.get("/api/health", responses={503: {"model": Health, "description": "The store is out of reach"}})
def get_health(response: Response, services: Parts) -> Health:
    """Needs no log-in."""
    camera, store = services.workstation.camera, services.store_answers()
    view = camera.view()
    degraded = services.intake.troubles or (camera.is_on and (view.state is not CameraState.LIVE or view.behind))
    response.status_code = 200 if store else 503
    status: Literal["ok", "degraded", "down"] = "down" if not store else "degraded" if degraded else "ok"
    return Health(status=status, store=store, camera=view.state if camera.is_on else None)


@router.get("/metrics", response_class=PlainTextResponse, dependencies=[OPERATORS])
def get_metrics(services: Parts) -> Response:
    """In the Prometheus text format."""
    return Response(services.metrics.as_text(services.workstation.camera.view()), media_type=CONTENT_TYPE_LATEST)
