import { html, svg } from './dom.js';

const TICKS_SHOWN = 120;

/** The prices in a set value: one, or an object of them where the tick opened a new second, minute or hour. */
const prices = value => typeof value === 'number' ? [value] : Object.values(value).flatMap(prices);

export function ticker(view) {
  const stocks = new Map();
  return records => {
    for (const { key, value, partition } of records) {
      const symbol = Object.values(key)[0];
      if (!stocks.has(symbol)) stocks.set(symbol, { partitions: new Set(), ticks: [] });
      const stock = stocks.get(symbol);
      stock.partitions.add(partition);
      stock.ticks = [...stock.ticks, ...(value.changes?.set ?? []).flatMap(set => prices(set.value))].slice(-TICKS_SHOWN);
    }
    view.replaceChildren(...[...stocks.keys()].sort().map(symbol => row(symbol, stocks.get(symbol))));
  };
}

function row(symbol, { partitions, ticks }) {
  const change = ticks.length ? (ticks.at(-1) / ticks[0] - 1) * 100 : 0;
  const low = Math.min(...ticks);
  const span = Math.max(...ticks) - low || 1;
  const points = ticks.map((price, i) => `${i * 200 / Math.max(ticks.length - 1, 20)},${46 - (price - low) / span * 42}`);
  return html('div', { class: `stock ${change < 0 ? 'falling' : 'rising'}` },
    html('div', {}, html('b', {}, symbol), html('small', {}, `partition ${[...partitions].join(', ')}`)),
    svg('svg', { viewBox: '0 0 200 50', preserveAspectRatio: 'none' }, svg('polyline', { points: points.join(' ') })),
    html('div', { class: 'price' },
      html('b', {}, ticks.at(-1)?.toFixed(2) ?? '–'),
      html('small', {}, `${change < 0 ? '' : '+'}${change.toFixed(2)}%`)));
}
