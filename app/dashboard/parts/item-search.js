// Finding an item by its title or its id.

import { get } from "../api.js";
import { h } from "../dom.js";
import { named } from "../format.js";
import { panel } from "./panel.js";

const SHOWN = 6;
const FETCHED = 1000;
const LONGEST_SEARCH = 200; // an id may be longer
const TYPING_PAUSE = 200; // ms

const words = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** The service matches parts of words, in the order of ids. Whole words go first, then short titles. */
function closestFirst(items, search) {
  const wanted = words(search);
  return items
    .map((item) => {
      const title = words(item.title ?? "");
      return { item, missed: wanted.filter((word) => !title.includes(word)).length, length: title.length };
    })
    .sort((a, b) => a.missed - b.missed || a.length - b.length)
    .map(({ item }) => item);
}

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
    if (!search) return null;
    const { items } = await get("v1/items", { search: [...search].slice(0, LONGEST_SEARCH).join(""), limit: FETCHED });
    return { search, items: closestFirst(items, search).slice(0, SHOWN), more: items.length > SHOWN };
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
    found.more && h("li", { class: "note" }, "More titles match. Keep typing."),
    !found.items.length && h("li", { class: "note" }, "No title matches."),
    option({ item_id: found.search }, h("small", {}, "Use as an item id: ", h("bdi", {}, found.search)))));

  return h("div", { class: "search" }, input, results.element);
}
