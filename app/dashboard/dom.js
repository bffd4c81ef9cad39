// Building elements. A string is always a text node, never markup.

/** `on…` attributes are listeners, and `vars` are CSS custom properties. */
function fill(element, { vars = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  setVars(element, vars);
  return put(element, children);
}

export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Lists are flattened, and null and false are left out. */
export function put(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child != null && child !== false);
  const same = kept.length === element.childNodes.length
    && kept.every((child, index) => child === element.childNodes[index]);
  if (!same) element.replaceChildren(...kept);
  return element;
}

export function setVars(element, vars) {
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
}

/** A submit listener that stays on the page, and is given the form's fields by name. */
export const withFields = (act) => (event) => {
  event.preventDefault();
  act(Object.fromEntries(new FormData(event.target)));
};
