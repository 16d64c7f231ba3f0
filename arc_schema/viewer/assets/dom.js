// Builds elements and updates them in place. Strings only ever become text nodes, so nothing in a
// log is read as markup.
"use strict";

const LONGEST_LIST = 60;
const expandedLists = new Set();

// h("td.number.muted", {title: "…", onclick: f}, children…); the attributes may be left out.
function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

function svg(selector, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  for (const node of nodesOf(rest)) element.append(node);
  return element;
}

function nodesOf(children) {
  return children.flat(Infinity).filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(child)));
}

// Makes an element's content equal to `children`, and keeps every node that can stay. So a live
// update leaves alone the focus, the selection, what is scrolled or opened, and a click in progress.
function fill(element, ...children) {
  const focused = document.activeElement;
  patchChildren(element, nodesOf(children));
  // A row that moves to another place in its table loses the focus.
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  return element;
}

// Nodes are paired by `data-key`, or else in order among those of the same tag and first class.
function patchChildren(parent, wanted) {
  const kind = (node) => `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0]}`;
  const staying = new Set(wanted);
  const spare = Map.groupBy([...parent.childNodes].filter((node) => !staying.has(node)), kind);
  const nodes = wanted.map((node) => {
    const old = node.parentNode !== parent && spare.get(kind(node))?.shift();
    return old ? patch(old, node) : node;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function patch(old, node) {
  if (old instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The page's security policy forbids setting a style as an attribute.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  old.onclick = node.onclick;
  if (old instanceof HTMLCanvasElement) {
    Object.assign(old.getContext("2d"), { globalCompositeOperation: "copy" }).drawImage(node, 0, 0);
  }
  patchChildren(old, [...node.childNodes]);
  return old;
}

// The items around `centre`, and a button that shows them all. `name` tells one list from another.
function longList(name, values, draw, centre = 0) {
  if (values.length <= LONGEST_LIST) return { items: values.map(draw) };
  const expanded = expandedLists.has(name);
  const size = expanded ? values.length : LONGEST_LIST;
  const from = Math.max(0, Math.min(centre - LONGEST_LIST / 2, values.length - size));
  const onclick = () => {
    if (!expandedLists.delete(name)) expandedLists.add(name);
    changeView({});
  };
  return {
    items: values.slice(from, from + size).map((value, offset) => draw(value, from + offset)),
    toggle: h("button.link", { onclick, "aria-expanded": String(expanded) },
      expanded ? "Show fewer" : `Show all ${count(values.length)}`),
  };
}

function namedButton(label, name, onclick) {
  return h("button", { "aria-label": name, title: name, onclick }, label);
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}
