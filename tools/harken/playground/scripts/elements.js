// Small helpers for the page's elements. Users' text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A copy of a template, and its elements by their data-part. */
export function fromTemplate(id) {
  const root = byId(id).content.cloneNode(true);
  const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
  return { root, ...Object.fromEntries(parts) };
}

/** Writes beside a slider what its value means. */
export function caption(slider, text) {
  slider.nextElementSibling.textContent = text;
  slider.setAttribute("aria-valuetext", text);
}
