// The items that a visitor is asked about. Each keeps its place until it is answered or skipped.

import { post } from "../api.js";
import { h, put } from "../dom.js";
import { named, nameOf } from "../format.js";
import { empty } from "./frames.js";
import { itemSearch } from "./item-search.js";
import { panel } from "./panel.js";
import { ratingInput } from "./rating-input.js";

const PLACES = 4;

export function questions(visitor, scale) {
  const places = Array.from({ length: PLACES }, () => h("li", { tabindex: -1 }));
  const list = h("ul", { class: "questions" }, places);
  const asked = places.map(() => null);

  function ask(index, item) {
    const place = places[index];
    const hadFocus = place.contains(document.activeElement);
    const answer = (act) => {
      if (asked[index] !== item) return; // a second click, before the next question has come
      asked[index] = null;
      place.ariaBusy = "true";
      act();
      refresh();
    };
    Object.assign(place, { hidden: !item, ariaBusy: null });
    asked[index] = item ?? null;
    if (!item) return;
    put(place,
      h("strong", {}, named(item)),
      ratingInput(scale, `Rate ${nameOf(item)}`, (rating) => answer(() => visitor.rate(item, rating))),
      h("button", {
        class: "quiet", "aria-label": `Skip ${nameOf(item)}`, onclick: () => answer(() => visitor.skip(item)),
      }, "Skip"));
    if (hadFocus) place.focus({ preventScroll: true });
  }

  const placeOf = (item) => asked.findIndex((each) => each?.item_id === item.item_id);

  const { element, refresh } = panel(
    () => post("v1/questions", { ratings: visitor.ratings(), exclude: visitor.skipped(), n: PLACES }),
    ({ items }) => {
      const fresh = items.filter((item) => placeOf(item) < 0);
      asked.forEach((item, index) => item ?? ask(index, fresh.shift()));
      return asked.some(Boolean) ? list : empty("Nothing left to ask", "You have seen every item.");
    },
  );

  const search = itemSearch("Or find one that you know", (item) => {
    if (placeOf(item) > 0) ask(placeOf(item), asked[0]);
    ask(0, item);
    put(element, list);
    places[0].focus();
  });

  function restart() {
    asked.fill(null);
    refresh();
  }

  return { elements: [element, search], restart };
}
