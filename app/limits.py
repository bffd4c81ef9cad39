"""The stated limits."""

ID_LENGTH = 256
BATCH = 10_000  # ratings, items, pairs or candidates in one request
BATCH_USERS = 5_000  # distinct users in one batch of predictions
LIST_LENGTH = 1_000
BODY_BYTES = 32 * 2**20
