// A part of a page that loads its content: busy meanwhile, and with a way on if that fails.

import { ApiError } from "../api.js";
import { h, put } from "../dom.js";
import { fault } from "./frames.js";

/** Shows `render(await load())`, at once and on `refresh`. Of several loads only the latest shows. */
export function panel(load, render) {
  const element = h("div", { class: "panel" });
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    element.ariaBusy = "true";
    try {
      const data = await load();
      if (turn === latest) put(element, render(data));
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      if (turn === latest) put(element, fault(error.message, h("button", { onclick: refresh }, "Try again")));
    }
    if (turn === latest) element.ariaBusy = null;
  }

  refresh();
  return { element, refresh };
}
