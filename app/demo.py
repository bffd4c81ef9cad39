"""A generated bookshop to try the service on. No title, reader or rating in it is real."""

from itertools import product

import numpy as np

from app.store import items, ratings, state
from app.store.database import Database
from training.synthetic import generate

# A title is one of a genre's openings and one of its endings.
GENRES = {
    "Mystery": (
        "Murder at|The Witness at|A Stranger at|Midnight at|Footprints at|The Secret of",
        "the Old Mill|Gull Point|the Ferry Inn|Number Nine|the Vicarage|Fog Hall|the Archive",
    ),
    "Science fiction": (
        "Signals from|Return to|Last Ship to|Engines of|Orbiting|The Robots of",
        "Titan|the Ninth Moon|the Red Giant|a Cold Sun|Station Zero|the Outer Belt|Europa",
    ),
    "Fantasy": (
        "The Crown of|Dragons of|A Spell of|The Sword of|Heirs of|The Witch of",
        "Ash|the Glass Forest|Seven Towers|Winter|the Sunken Realm|Thorns|the Amber Gate",
    ),
    "Romance": (
        "A Summer in|Letters from|One Night in|Meet Me in|A Wedding in|Second Chances in",
        "Lisbon|the Vineyard|the Bookshop|Verona|the Rain|the Highlands|Provence",
    ),
    "History": (
        "The Rise of|The Fall of|A Short History of|Daily Life in|The Wars of|Mapping",
        "Byzantium|the Silk Road|Carthage|the Hanse|Old Kyoto|the Inca Empire|Venice",
    ),
    "Cooking": (
        "Simple|Weeknight|The Art of|A Year of|Slow|Thirty-Minute",
        "Noodles|Bread|Curries|Soups|Pies|Dumplings|Salads",
    ),
}


def fill(database: Database) -> None:
    books = [
        (" ".join(words), genre)
        for genre, parts in GENRES.items()
        for words in product(*(part.split("|") for part in parts))
    ]
    made = generate(1_500, len(books), per_user=35, n_genres=len(GENRES)).ratings
    users, item_ids = np.take(made.user_ids, made.users), np.take(made.item_ids, made.items)
    rows = zip(users.tolist(), item_ids.tolist(), made.values.tolist(), strict=True)
    with database.write() as connection:
        state.adopt_scale(connection, made.scale)
        ratings.put(connection, [(*row, None) for row in rows], ratings.Counts(), over_http=False)
        items.put(
            connection,
            [
                {"item_id": str(number), "title": f"{title} (generated)", "categories": [genre]}
                for number, (title, genre) in enumerate(books, 1)
            ],
        )
