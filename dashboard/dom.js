// Builds and updates elements. Text only ever becomes a text node, so no name can be markup.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */

/** @param {Child[]} children */
function nodesOf(children) {
  return children
    .flat(2)
    .filter((child) => child !== null && child !== undefined && child !== false)
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/**
 * The page's policy allows a style to be set through its object, but not as an attribute.
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  if (name === "style") {
    element.style.cssText = value;
  } else {
    element.setAttribute(name, value);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined && value !== false) {
      setAttribute(element, name, value === true ? "" : String(value));
    }
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @param {ChildNode} old
 * @param {Node} wanted
 */
function morph(old, wanted) {
  if (old.nodeName !== wanted.nodeName) {
    old.replaceWith(wanted);
  } else if (old instanceof HTMLElement && wanted instanceof HTMLElement) {
    for (const name of old.getAttributeNames().filter((one) => !wanted.hasAttribute(one))) {
      old.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (old.getAttribute(name) !== value) {
        setAttribute(old, name, value);
      }
    }
    patch(old, [...wanted.childNodes]);
  } else if (old.nodeValue !== wanted.nodeValue) {
    old.nodeValue = wanted.nodeValue;
  }
}

/**
 * Gives the region these children, and changes only what differs, so that the focus and a selection
 * outlive an update. The children must have no listeners.
 * @param {Element} region
 * @param {Child[]} children
 */
export function patch(region, ...children) {
  const old = [...region.childNodes];
  const wanted = nodesOf(children);
  wanted.forEach((node, index) => (old[index] ? morph(old[index], node) : region.append(node)));
  old.slice(wanted.length).forEach((node) => node.remove());
}

/** @param {string} name One of the style sheet's, such as "accent". */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
