// Shows the page that the address names, or the sign-in form.

import { get } from "./api.js";
import { put } from "./dom.js";
import { modelsPage } from "./pages/models.js";
import { signInPage } from "./pages/sign-in.js";
import { tryPage } from "./pages/try.js";
import { usersPage } from "./pages/users.js";
import { panel } from "./parts/panel.js";
import { adoptLinkedKey, forgetKey, key } from "./session.js";

const PAGES = new Map([["#/", tryPage], ["#/users", usersPage], ["#/models", modelsPage]]);
const [main, nav, signOut] = ["main", "nav", "#sign-out"].map((each) => document.querySelector(each));

function show({ refused = false } = {}) {
  adoptLinkedKey();
  nav.hidden = signOut.hidden = !key();
  if (!key()) {
    document.title = "Sign in · bayesrec";
    put(main, signInPage(refused, show)).querySelector("input").focus();
    return;
  }
  const [path, query] = location.hash.split(/\?(.*)/);
  const address = PAGES.has(path) ? path : "#/";
  for (const link of nav.children) {
    link.ariaCurrent = link.hash === address ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · bayesrec`;
  }
  const page = (status) => PAGES.get(address)(status, new URLSearchParams(query));
  put(main, panel(() => get("v1/status"), page).element);
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  if (key()) main.focus({ preventScroll: true });
});
addEventListener("keyrefused", () => {
  forgetKey();
  show({ refused: true });
});
signOut.addEventListener("click", () => {
  forgetKey();
  location.replace(location.pathname);
});
show();
