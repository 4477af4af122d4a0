import { flash, html, insertSorted } from './dom.js';
import { press } from './press.js';

export function grocery(view) {
  const shelves = view.querySelector('.shelves');
  const form = view.querySelector('form');
  const rows = new Map();
  const names = new Map();
  /** The item that the visitor last added or moved, and its shelf. */
  let awaited;

  form.onsubmit = async event => {
    event.preventDefault();
    const { product, type, stock } = form.elements;
    const item = { name: product.value, type: type.value.trim(), stock: stock.valueAsNumber };
    // Emptied at once, so that a second click has nothing to add.
    product.value = '';
    const reply = await press(form, '/cosmos/add', item, `Cosmos DB has stored ${item.name}.`);
    if (reply) reveal({ id: reply.row, type: item.type });
    else product.value ||= item.name;
  };

  function reveal(item = awaited) {
    awaited = item;
    const row = rows.get(item?.id);
    if (!row || row.closest('.shelf').dataset.type !== item.type) return;
    row.scrollIntoView({ block: 'nearest' });
    awaited = undefined;
  }

  function shelf(type) {
    const existing = [...shelves.children].find(one => one.dataset.type === type);
    if (existing) return existing;
    const added = html('div', { class: 'shelf', 'data-type': type }, html('h3', { title: type }, type), html('ul'));
    insertSorted(shelves, added, 'type');
    rows.forEach(offerShelves);
    return added;
  }

  function offerShelves(row) {
    const types = [...shelves.children].map(one => new Option(one.dataset.type, one.dataset.type));
    row.querySelector('select').replaceChildren(new Option('Type', ''), ...types);
  }

  function newRow({ id, name }) {
    const button = (text, label, path, body, done) => Object.assign(
      html('button', { 'aria-label': `${label}: ${name}`, title: label }, text),
      { onclick: () => press(form, path, { id, ...body }, done) });
    const types = html('select', { 'aria-label': `Change the type: ${name}` });
    types.onchange = async () => {
      const type = types.value;
      types.value = '';
      if (await press(form, '/cosmos/move', { id, type }, `Cosmos DB has ${name} under ${type} now.`)) reveal({ id, type });
    };
    const row = html('li', { 'data-name': name },
      html('span', { title: name }, name),
      button('−', 'Fewer', '/cosmos/restock', { by: -1 }, `Cosmos DB has fewer of ${name}.`),
      html('output'),
      button('+', 'More', '/cosmos/restock', { by: 1 }, `Cosmos DB has more of ${name}.`),
      types,
      button('Expire', 'Expire in 5 s', '/cosmos/expire', {}, `${name} now has ttl: 5, a write that is sent as a delete.`),
      button('Delete', 'Delete outright', '/cosmos/delete', {},
        `Cosmos DB has deleted ${name}. Its feed has no deletes, so the next comparison repairs the topic.`));
    offerShelves(row);
    return row;
  }

  // Rows change in place, so that a button never vanishes under a click.
  function drawItem({ key: { id }, value: { after } }) {
    if (!after) {
      rows.get(id)?.remove();
      rows.delete(id);
      return;
    }
    const list = shelf(after.type).lastChild;
    if (!rows.has(id)) rows.set(id, newRow(after));
    const row = rows.get(id);
    if (row.parentNode !== list) insertSorted(list, row, 'name');
    row.querySelector('output').textContent = after.stock;
    names.set(id, after.name);
    flash(row);
  }

  return {
    draw(records) {
      records.forEach(drawItem);
      reveal();
    },
    describe: ({ key: { id }, value: { after } }) =>
      after ? `${after.name}: ${after.stock} in ${after.type}` : `${names.get(id) ?? id} is gone`,
  };
}
