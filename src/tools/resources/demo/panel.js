import { setText } from './dom.js';

const REPAIRS_SHOWN = 20;

/**
 * One database's column. Its view is made by a function that returns two others: `draw` takes new records, and
 * `describe` puts one of them into words.
 */
export function panel(id, makeView) {
  const section = document.getElementById(id);
  section.append(document.querySelector('#facts').content.cloneNode(true));
  const part = name => section.querySelector('.' + name);
  const view = makeView(part('view'));
  let repairs = [];

  const tabs = section.querySelectorAll('nav button');
  tabs.forEach(tab => tab.onclick = () => tabs.forEach(other => {
    other.ariaPressed = other === tab;
    part(other.value).hidden = other !== tab;
  }));

  function showState(state) {
    section.dataset.state = state;
    setText(part('state'), state.toLowerCase().replace('_', ' '));
  }

  function showRecords(consumed) {
    const records = consumed.map(({ message, repair }) =>
      ({ ...message, repair, key: JSON.parse(message.key), value: JSON.parse(message.value) }));
    view.draw(records);
    part('view').classList.remove('empty');
    repairs = [...records.filter(record => record.repair).map(view.describe).reverse(), ...repairs].slice(0, REPAIRS_SHOWN);
    setText(part('repaired'), repairs.length ? `Last repairs: ${repairs.join(' · ')}` : '');
    // A record stays while the visitor reads it.
    if (part('record').matches(':hover, :focus-within')) return;
    const last = records.at(-1);
    setText(part('caption'), view.describe(last));
    setText(part('topic'), `${last.topic} [${last.partition}]`);
    setText(part('json'), `key ${JSON.stringify(last.key, null, 2)}\nvalue ${JSON.stringify(last.value, null, 2)}`);
  }

  function showCounts(counts) {
    setText(part('lag'), counts.lagMs < 1000 ? `${counts.lagMs} ms` : `${(counts.lagMs / 1000).toFixed(1)} s`);
    setText(part('repairs'), counts.repairs);
    for (const name of ['lost', 'repeated']) {
      setText(part(name), counts[name]);
      part(name).classList.toggle('bad', counts[name] > 0);
    }
    setText(part('tally'), `${counts.written} written · ${counts.arrived} arrived · ${counts.underway} underway`
      + (counts.skipped ? ` · ${counts.skipped} replaced by a later write before they were read` : ''));
  }

  function show({ server, state, problem, configs, counts, records }) {
    if (records.length) showRecords(records);
    showState(state);
    showCounts(counts);
    setText(part('config'), JSON.stringify(configs, null, 2));
    setText(part('server'), server);
    setText(part('problem'), problem);
  }

  return { show, showState };
}
