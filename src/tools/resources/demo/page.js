import { post, press, setText } from './dom.js';
import { ticker } from './ticker.js';
import { grocery } from './grocery.js';
import { graph } from './graph.js';

const worker = document.querySelector('#worker');
const kill = document.querySelector('#kill');
const panels = { mongodb: panel('mongodb', ticker), cosmos: panel('cosmos', grocery), neo4j: panel('neo4j', graph) };
const seen = {};
let run;

/** One database's column. Returns the function that takes its news. */
function panel(id, makeView) {
  const section = document.getElementById(id);
  section.append(document.querySelector('#facts').content.cloneNode(true));
  const part = name => section.querySelector('.' + name);
  const draw = makeView(part('view'));
  const tabs = section.querySelectorAll('nav button');
  tabs.forEach(tab => tab.onclick = () => tabs.forEach(other => {
    other.ariaPressed = other === tab;
    part(other.value).hidden = other !== tab;
  }));

  return ({ server, state, problem, config, counts, records }) => {
    const parsed = records.map(record => ({ ...record, key: JSON.parse(record.key), value: JSON.parse(record.value) }));
    if (parsed.length) {
      draw(parsed);
      const last = records.at(-1);
      setText(part('topic'), `${last.topic} [${last.partition}]`);
      setText(part('record'), `key   ${last.key}\nvalue ${last.value}`);
    }
    section.dataset.state = state;
    setText(part('state'), state.toLowerCase());
    setText(part('lag'), counts.lagMs < 1000 ? `${counts.lagMs} ms` : `${(counts.lagMs / 1000).toFixed(1)} s`);
    for (const name of ['lost', 'repeated']) {
      setText(part(name), counts[name]);
      part(name).classList.toggle('bad', counts[name] > 0);
    }
    setText(part('tally'), `${counts.written} written · ${counts.arrived} arrived · ${counts.underway} underway`
      + (counts.superseded ? ` · ${counts.superseded} overwritten first` : ''));
    setText(part('config'), JSON.stringify(config, null, 1));
    setText(part('server'), server);
    setText(part('problem'), problem);
    part('problem').hidden = !problem;
  };
}

function describe({ worker: state, kills }) {
  if (state === 'STARTING') return 'The worker is starting';
  if (state === 'DOWN') return 'Killed. Writes go on while it restarts';
  return kills ? `The worker is back after ${kills} ${kills > 1 ? 'kills' : 'kill'}` : 'The worker is running, exactly-once';
}

async function refresh() {
  const news = await post('/news', seen).catch(() => null);
  setTimeout(refresh, 250);
  worker.dataset.state = news?.worker ?? 'DOWN';
  kill.disabled = news?.worker !== 'RUNNING';
  setText(worker, news ? describe(news) : 'The demo has stopped');
  if (!news) return;
  if ((run ??= news.run) !== news.run) location.reload();
  for (const [id, view] of Object.entries(news.shows)) {
    seen[id] = view.number;
    panels[id](view);
  }
}

kill.onclick = () => press('/kill');
refresh();
