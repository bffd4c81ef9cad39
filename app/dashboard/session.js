// The viewer's key. It is kept for this tab only.

const SLOT = "bayesrec-key";

export const key = () => sessionStorage.getItem(SLOT);
export const keepKey = (text) => sessionStorage.setItem(SLOT, text.trim());
export const forgetKey = () => sessionStorage.removeItem(SLOT);

/** Take the key from an address that ends in `#key=KEY`, and drop it from the address bar. */
export function adoptLinkedKey() {
  const linked = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (linked === null) return;
  keepKey(linked);
  history.replaceState(null, "", location.pathname + location.search);
}
