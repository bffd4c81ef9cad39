"""What FastAPI and uvicorn cost by themselves: the yardstick for every route."""

from fastapi import FastAPI

application = FastAPI()


@application.get("/readyz")
async def nothing() -> dict[str, str]:
    return {}
