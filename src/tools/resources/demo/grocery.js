import { flash, html, press } from './dom.js';

export function grocery(view) {
  const shelves = view.querySelector('.shelves');
  const form = view.querySelector('form');
  const rows = new Map();

  form.onsubmit = async event => {
    event.preventDefault();
    const { product, type, stock } = form.elements;
    if (await press('/add', { name: product.value, type: type.value, stock: stock.valueAsNumber })) product.value = '';
  };

  function shelf(type) {
    return [...shelves.children].find(one => one.dataset.type === type)
      ?? insertSorted(shelves, html('div', { class: 'shelf', 'data-type': type }, html('h3', {}, type), html('ul')), 'type');
  }

  // Rows change in place, so that a button never vanishes under a click.
  return records => {
    for (const { key, value: { after } } of records) {
      const id = JSON.stringify(key);
      if (!after) {
        rows.get(id)?.remove();
        rows.delete(id);
        continue;
      }
      if (!rows.has(id)) rows.set(id, insertSorted(shelf(after.type).lastChild, row(after), 'name'));
      rows.get(id).querySelector('output').textContent = after.stock;
      flash(rows.get(id));
    }
  };
}

function row({ id, name }) {
  const button = (sign, label, path, body) =>
    Object.assign(html('button', { 'aria-label': `${label} ${name}` }, sign), { onclick: () => press(path, body) });
  return html('li', { 'data-name': name },
    html('span', { title: name }, name),
    button('−', 'Fewer', '/restock', { id, by: -1 }),
    html('output'),
    button('+', 'More', '/restock', { id, by: 1 }),
    button('×', 'Remove', '/remove', { id }));
}

function insertSorted(parent, child, by) {
  const next = [...parent.children].find(other => other.dataset[by].localeCompare(child.dataset[by]) > 0);
  return parent.insertBefore(child, next ?? null);
}
