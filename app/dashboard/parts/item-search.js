// Finding an item by its title or its id.

import { get } from "../api.js";
import { h } from "../dom.js";
import { named } from "../format.js";
import { panel } from "./panel.js";

const SHOWN = 6;
const TYPING_PAUSE = 200; // ms

export function itemSearch(label, choose) {
  let timer;
  const input = h("input", {
    type: "search", placeholder: label, "aria-label": label, maxlength: 256, autocomplete: "off",
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(results.refresh, TYPING_PAUSE);
    },
  });

  async function find() {
    const search = input.value.trim();
    return search && { search, ...(await get("v1/items", { search, limit: SHOWN })) };
  }

  const option = (item, ...content) =>
    h("li", {}, h("button", {
      onclick() {
        input.value = "";
        input.focus();
        results.refresh();
        choose(item);
      },
    }, content));

  // Items with no title are in no catalogue, so what was typed is also offered as an id.
  const results = panel(find, (found) => !!found && h("ul", { class: "options" },
    found.items.map((item) => option(item, named(item))),
    found.next_cursor && h("li", { class: "note" }, "More titles match. Keep typing."),
    !found.items.length && h("li", { class: "note" }, "No title matches."),
    option({ item_id: found.search }, h("small", {}, "Use as an item id: ", h("bdi", {}, found.search)))));

  return h("div", { class: "search" }, input, results.element);
}
