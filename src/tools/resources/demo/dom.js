// Elements are built from nodes and never from markup, so that text stays text.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const flash = node => node.animate([{ background: '#6cc3ff55' }, {}], 900);

/** Keeps the children in the order of one of their `data-` attributes. */
export function insertSorted(parent, child, by) {
  const next = [...parent.children].find(other => other.dataset[by].localeCompare(child.dataset[by]) > 0);
  return parent.insertBefore(child, next ?? null);
}

/** Leaves text that has not changed alone, and with it the visitor's selection. */
export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

export async function post(path, body = {}) {
  const reply = await fetch(path, { method: 'POST', body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}
