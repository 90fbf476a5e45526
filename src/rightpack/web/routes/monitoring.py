"""For monitoring."""

from typing import Literal

import anyio
from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from rightpack.camera.health import CameraState
from rightpack.station.watch_events import NoticeKind
from rightpack.web.access import OPERATORS
from rightpack.web.services import Parts

router = APIRouter(tags=["Monitoring"])
HEALTH_WAIT_S = 5.0


class StationHealth(BaseModel):
    status: Literal["ok", "degraded", "down"] = Field(
        description="degraded: the camera is blind, verdicts are late, or the rig or the intake has troubles."
    )
    store: bool = Field(description="Whether the store answers.")
    camera: CameraState | None = Field(description="null if none is on.")
    troubles: list[NoticeKind] = Field(description="What is wrong with the rig, its camera or its gate.")


@router.get("/api/health", responses={503: {"model": StationHealth, "description": "The store is out of reach"}})
async def get_health(response: Response, services: Parts) -> StationHealth:
    """Needs no log-in. A store that has not answered within five seconds counts as out of reach."""
    camera, store = services.workstation.camera, False
    with anyio.move_on_after(HEALTH_WAIT_S):
        store = await anyio.to_thread.run_sync(services.store_answers, abandon_on_cancel=True)
    view = camera.view()
    is_ailing = camera.is_on and (view.state is not CameraState.LIVE or view.behind or view.troubles)
    degraded = services.intake.troubles or is_ailing
    response.status_code = 200 if store else 503
    status: Literal["ok", "degraded", "down"] = "down" if not store else "degraded" if degraded else "ok"
    return StationHealth(
        status=status, store=store, camera=view.state if camera.is_on else None, troubles=list(view.troubles)
    )


@router.get("/metrics", response_class=PlainTextResponse, dependencies=[OPERATORS])
def get_metrics(services: Parts) -> Response:
    """In the Prometheus text format."""
    return Response(services.metrics.as_text(services.workstation.camera.view()), media_type=CONTENT_TYPE_LATEST)
