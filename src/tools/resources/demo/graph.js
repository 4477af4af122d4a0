import { svg } from './dom.js';

const [WIDTH, HEIGHT] = [420, 290];

export function graph(view) {
  const edges = svg('g');
  const nodes = svg('g');
  view.append(svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': 'Who works for whom' }, edges, nodes));
  const rows = new Map();
  const shapes = new Map();
  let moving = false;

  const jobs = () => [...rows.values()].filter(row => row._type).map(job => [job._start._id, job._end._id]);
  const labelled = label =>
    [...rows.values()].filter(row => row._labels?.includes(label)).sort((a, b) => a.name.localeCompare(b.name));

  function place(row, kind, x, y) {
    if (!shapes.has(row._id)) {
      const outline = kind === 'company' ? svg('rect', { x: -34, y: -12, width: 68, height: 24, rx: 6 }) : svg('circle', { r: 16 });
      shapes.set(row._id, { x, y, element: nodes.appendChild(svg('g', { class: kind }, outline, svg('text', {}, row.name))) });
    }
    shapes.get(row._id).goal = { x, y };
  }

  // People circle their company; those between jobs wait along the bottom.
  function arrange() {
    const employer = new Map(jobs());
    const people = labelled('Person');
    labelled('Company').forEach((company, i, all) => {
      const x = 82 + i * (WIDTH - 164) / Math.max(all.length - 1, 1);
      const y = i % 2 ? 184 : 80;
      place(company, 'company', x, y);
      people.filter(person => employer.get(person._id) === company._id).forEach((person, j, staff) => {
        const angle = 2 * Math.PI * j / staff.length - Math.PI / 2;
        place(person, 'person', x + 64 * Math.cos(angle), y + 58 * Math.sin(angle));
      });
    });
    people.filter(person => !employer.has(person._id)).forEach((person, i) => place(person, 'person', 22 + i * 36, HEIGHT - 22));
  }

  function move() {
    moving = false;
    for (const shape of shapes.values()) {
      shape.x += (shape.goal.x - shape.x) * 0.15;
      shape.y += (shape.goal.y - shape.y) * 0.15;
      moving ||= Math.hypot(shape.goal.x - shape.x, shape.goal.y - shape.y) > 0.5;
      shape.element.setAttribute('transform', `translate(${shape.x} ${shape.y})`);
    }
    edges.replaceChildren(...jobs().map(ends => ends.map(id => shapes.get(id))).filter(([from, to]) => from && to)
      .map(([from, to]) => svg('line', { x1: from.x, y1: from.y, x2: to.x, y2: to.y })));
    if (moving) requestAnimationFrame(move);
  }

  function draw(records) {
    for (const { value: { before, after } } of records) {
      if (after) {
        rows.set(after._id, after);
      } else {
        rows.delete(before._id);
        shapes.get(before._id)?.element.remove();
        shapes.delete(before._id);
      }
    }
    arrange();
    if (!moving) move();
  }

  function describe({ value: { before, after } }) {
    const row = after ?? before;
    if (!row._type) return `${row._labels[0]} ${row.name}`;
    const [person, company] = [row._start, row._end].map(end => rows.get(end._id)?.name ?? '…');
    return after ? `${person} works for ${company}` : `${person} has left ${company}`;
  }

  return { draw, describe };
}
