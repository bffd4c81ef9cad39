// Someone with no account. Their ratings stay in this page, and travel with each request.

const rated = new Map(); // by item id, oldest first
const skipped = new Set();

/** `changed` is called whenever the ratings change. */
export const visitorOf = (changed) => ({
  rated: () => [...rated.values()],
  ratings: () => [...rated.values()].map(({ item_id, rating }) => ({ item_id, rating })),
  skipped: () => [...skipped],
  skip: ({ item_id }) => skipped.add(item_id),
  rate({ item_id, title }, rating) {
    rated.set(item_id, { item_id, title, rating });
    changed();
  },
  withdraw({ item_id }) {
    rated.delete(item_id);
    changed();
  },
  reset() {
    rated.clear();
    skipped.clear();
    changed();
  },
});
