"""Logs go to standard error: a JSON object to a line or, on a terminal, plain text.

Requests are logged by their route's template, never by path, query or header, so that the log
holds no key and no id.
"""

import json
import logging
import logging.config
import sys
from datetime import UTC, datetime
from typing import Any

requests = logging.getLogger("app.requests")


class JsonLines(logging.Formatter):
    """What a caller passes as `extra={"fields": …}` joins the object."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def configuration(every_request: bool = False) -> dict[str, Any]:
    plain = {"format": "%(asctime)s %(levelname)s %(message)s", "datefmt": "%H:%M:%S"}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": plain if sys.stderr.isatty() else {"class": "app.logs.JsonLines"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"level": "WARNING", "handlers": ["stderr"]},
        "loggers": {
            "app": {"level": "INFO"},
            "uvicorn.error": {"level": "INFO"},
            requests.name: {"level": "INFO" if every_request else "WARNING"},
        },
    }


def configure() -> None:
    logging.config.dictConfig(configuration())
