// The frames that pages are made of.

import { h } from "../dom.js";

export const heading = (title, lead, ...beside) =>
  h("div", { class: "heading" }, h("div", {}, h("h1", {}, title), h("p", {}, lead)), beside);

export const card = (title, note, ...content) =>
  h("section", { class: "card", "aria-label": title },
    h("h2", {}, title), note && h("p", { class: "note" }, note), content);

export const empty = (title, ...advice) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice));

export const fault = (message, ...actions) =>
  h("div", { class: "fault", role: "alert" }, h("span", {}, message), actions);

export const noModel = () =>
  h("div", { class: "card" }, empty("There is no model yet",
    "Load ratings with ", h("code", {}, "bayesrec import ratings FILE"), " or ",
    h("code", {}, "POST /v1/ratings"), ", then train one under ", h("a", { href: "#/models" }, "Models"), "."));

/** The first cell of each row is its header. A wide table scrolls by itself, not with the page. */
export const table = (label, columns, rows) =>
  h("div", { class: "scroll", role: "region", "aria-label": label, tabindex: 0 },
    h("table", {},
      h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, rows.map(([first, ...others]) =>
        h("tr", {}, h("th", { scope: "row" }, first), others.map((cell) => h("td", {}, cell)))))));
