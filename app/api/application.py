"""The FastAPI application."""

import gc
import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from threadpoolctl import threadpool_limits

from app.api import problems, routes
from app.api.observing import Observed
from app.api.routing import RawPath
from app.serving.service import Service
from app.settings import Settings, load_settings

# Routes are tried in order, so these come first.
BUSIEST = ("/v1/predict", "/v1/users/{user_id:id}/recommendations")


def create(settings: Settings | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        # Requests are the unit of parallelism here; BLAS threads under them only contend.
        with threadpool_limits(1, "blas"):
            service = Service(settings or load_settings())
            gc.freeze()  # or full collections would stop requests to walk all that was imported
            yield {"service": service}
            service.close()

    application = FastAPIOffline(
        title="bayesrec",
        summary="Predicted ratings with their uncertainty, and top-N lists",
        version=version("bayesrec"),
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # its spans would hold ids
    )
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        application.router.routes.extend(importlib.import_module(module.name).router.routes)
    application.router.routes.sort(key=lambda route: getattr(route, "path", "") not in BUSIEST)
    application.add_middleware(RawPath)
    application.add_middleware(Observed)
    problems.install(application)
    _declare_key(application)
    return application


def _declare_key(application: FastAPI) -> None:
    generate = application.openapi

    def openapi() -> dict[str, Any]:
        schema = generate()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return schema

    application.openapi = openapi  # type: ignore[method-assign]
