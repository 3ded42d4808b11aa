// Every node of every page is made here, from text. Nothing is ever parsed as markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * Makes an HTML element. An attribute named `onevent` is a listener, and one named `--name` a CSS variable.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] a string is the class
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  assign(element, attributes);
  fill(element, ...children);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  assign(element, attributes);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out the ones that a false condition produced.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(2)) {
    if (child instanceof Node) {
      element.append(child);
    } else if (child || child === 0) {
      element.append(String(child));
    }
  }
}

/**
 * Joins the class names that are set.
 * @param {...(string | false | undefined)} names
 */
export function classes(...names) {
  return names.filter(Boolean).join(' ');
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {Attributes | string} attributes
 */
function assign(element, attributes) {
  const entries = Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes);
  for (const [name, value] of entries) {
    if (typeof value === 'function') {
      element.addEventListener(name.slice('on'.length), value);
    } else if (name.startsWith('--')) {
      element.style.setProperty(name, String(value));
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? '' : String(value));
    }
  }
}
