"""Refusals other than bad input (`posterior.errors.InputError`). Each message is for the user."""


class RefusalError(Exception):
    status: int  # over HTTP


class UnauthorisedError(RefusalError):
    status = 401


class ForbiddenError(RefusalError):
    status = 403


class NotFoundError(RefusalError):
    status = 404


class ConflictError(RefusalError):
    status = 409


class TooLargeError(RefusalError):
    status = 413


class NotReadyError(RefusalError):
    status = 503
