// Asking for a key.

import { h, withFields } from "../dom.js";
import { fault } from "../parts/frames.js";
import { keepKey } from "../session.js";

export function signInPage(refused, proceed) {
  const onsubmit = withFields(({ key }) => {
    keepKey(key);
    proceed();
  });
  return h("form", { class: "card sign-in", onsubmit },
    h("h1", {}, "Recommendations that say how sure they are"),
    refused && fault("The service does not accept that key."),
    h("label", {}, "API key", h("input", { name: "key", type: "password", required: true, autocomplete: "off" })),
    h("button", { class: "primary" }, "Sign in"),
    h("p", { class: "note" },
      "The admin key is in ", h("code", {}, "admin.key"), " in the data folder, unless ",
      h("code", {}, "BAYESREC_ADMIN_KEY"), " is set. A read key opens all but Models. "
      + "The key is kept until this tab closes."));
}
