"""Settings, from environment variables that start with BAYESREC_."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from posterior.errors import InputError
from posterior.scale import Scale


def _split(keys: str | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(keys.replace(",", " ").split()) if isinstance(keys, str) else keys


def _scale(scale: str | Scale | None) -> Scale | None:
    return Scale.parse(scale) if isinstance(scale, str) else scale


Keys = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split), Field(repr=False)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BAYESREC_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("bayesrec-data")
    database_url: str | None = Field(default=None, repr=False)  # None: SQLite in the data folder
    scale: Annotated[Scale | None, NoDecode, BeforeValidator(_scale)] = None
    liked_from: float | None = Field(default=None, allow_inf_nan=False)
    auto_retrain: bool = True
    retrain_share: float = Field(default=0.03, gt=0, allow_inf_nan=False)  # of ratings changed
    retrain_hours: float = Field(default=24, gt=0, allow_inf_nan=False)  # after any change
    keep_models: int = Field(default=10, ge=2)
    trainer: bool = True  # False: `serve` leaves jobs to `bayesrec trainer`
    lease_seconds: int = Field(default=15, ge=2, le=86_400)  # of silence, before a job is doubted
    ray_address: str | None = None  # None: train on this machine
    cache_megabytes: int = Field(default=128, ge=1)  # of users' posteriors, in each worker
    read_key: Keys = ()
    write_key: Keys = ()
    admin_key: Keys = ()
    metrics_key: Keys = ()

    @property
    def snapshots(self) -> Path:
        return self.data_dir / "models"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"BAYESREC_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors()
        )
        raise InputError("\n".join(faults)) from None
