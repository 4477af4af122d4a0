import { flash, html, insertSorted } from './dom.js';
import { press } from './press.js';
import { ticker } from './ticker.js';

const isOrder = record => record.topic.endsWith('.orders');
const ticket = ({ value }) => (value.after ?? value.before)._id;

export function market(view) {
  const drawTicks = ticker(view.querySelector('.stocks'));
  const list = view.querySelector('.orders ul');
  const orders = new Map();

  const restore = view.querySelector('.orders button');
  restore.onclick = () => press(restore, '/mongodb/restore', {},
    'MongoDB dropped the orders and loaded the four of the backup. Its change stream reports no delete for the others.');

  function drawOrder(record) {
    const { after } = record.value;
    orders.get(ticket(record))?.remove();
    orders.delete(ticket(record));
    if (!after) return;
    const label = String(after._id).padStart(2, '0');
    const tile = html('li', { 'data-ticket': label, title: `${after.shares} ${after.symbol}` }, label);
    orders.set(after._id, insertSorted(list, tile, 'ticket'));
    flash(tile);
  }

  return {
    draw(records) {
      drawTicks(records.filter(record => !isOrder(record)));
      records.filter(isOrder).forEach(drawOrder);
    },
    describe(record) {
      if (!isOrder(record)) return `A price of ${Object.values(record.key)[0]}`;
      return `Order ${ticket(record)} is ${record.value.after ? 'open' : 'gone'}`;
    },
  };
}
