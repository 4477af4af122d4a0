import { post, setText } from './dom.js';
import { graph } from './graph.js';
import { grocery } from './grocery.js';
import { market } from './market.js';
import { panel } from './panel.js';

const worker = document.querySelector('#worker');
const kill = document.querySelector('#kill');
const panels = { mongodb: panel('mongodb', market), cosmos: panel('cosmos', grocery), neo4j: panel('neo4j', graph) };
const seen = {};
let run;

function describe({ worker: state, kills }) {
  if (state === 'STARTING') return 'The worker is starting';
  if (state === 'WORKER_DOWN') return 'Killed. Writes go on while it restarts';
  if (state === 'BROKEN') return 'Kafka is down: see the terminal';
  return kills ? `The worker is back after ${kills} ${kills > 1 ? 'kills' : 'kill'}` : 'The worker is running, exactly-once';
}

async function refresh() {
  const news = await post('/news', seen).catch(() => null);
  setTimeout(refresh, 250);
  worker.dataset.state = news?.worker ?? 'STOPPED';
  kill.disabled = news?.worker !== 'RUNNING';
  setText(worker, news ? describe(news) : 'The demo has stopped');
  if (!news) return Object.values(panels).forEach(one => one.showState('STOPPED'));
  if ((run ??= news.run) !== news.run) return location.reload();
  for (const [id, view] of Object.entries(news.shows)) {
    seen[id] = view.number;
    panels[id].show(view);
  }
}

kill.onclick = () => post('/kill').catch(() => null);
refresh();
