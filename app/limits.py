"""The stated limits."""

ID_LENGTH = 256
BATCH = 10_000  # ratings, items, pairs or candidates in one request
BATCH_USERS = 5_000  # distinct users in one batch of predictions
LIST_LENGTH = 1_000
QUESTIONS = 100
RATINGS_PER_USER = 100_000
VISITOR_RATINGS = 10_000
TITLE_LENGTH = 1_000
CATEGORIES = 100  # of one item, or in one filter
CATEGORY_LENGTH = 256
SEARCH_LENGTH = 200
PAGE = 1_000  # ratings or items in one page
BODY_BYTES = 32 * 2**20
