// The data that html.py packed, and the one way in which it enters the page: as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const { pool } = data;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const mark = (verdict) =>
  element("span", { class: `mark ${verdict}`, "aria-hidden": true }, data.verdicts[verdict][0]);

const isRed = (verdict) => data.verdicts[verdict][2];

function unpackFinding(position) {
  const [texts, edge, endsEarly, budget, group, points, script] = pool[position];
  const [check, verdict, kind, message, cause, input, variant, returned, right, measure, origin,
    bug, warning, traceback, reason, inputs, size] = texts.map((text) => pool[text]);
  return {
    check, verdict, kind, message, cause, input, variant, returned, right, measure, origin,
    bug, warning, traceback, reason, inputs, size, edge, endsEarly, budget, group,
    points: pool[points], scriptLines: pool[script],
  };
}

function unpackAccuracy(position) {
  const [texts, budget, exhaustive, over, allowed] = pool[position];
  const [size, measure, at, notFiniteAt, pairs] = texts.map((text) => pool[text]);
  const numbers = pairs ? pairs.split(" ").map(Number) : [];
  const points = numbers.flatMap((input, i) => (i % 2 ? [] : [[input, numbers[i + 1]]]));
  return { size, measure, at, notFiniteAt, budget, exhaustive, over, allowed, points };
}

const cellAt = new Map();

function unpackCell(suite, op, column, packed) {
  const backend = data.columns[column];
  const [dtype, verdict, route, calls, values, checks, notes, kernels, avoid, advisories, findings,
    accuracy] = packed;
  const cell = {
    address: [suite, op, pool[dtype], backend].join("/"),
    // A column's label may also name a release, which no results file has in its addresses.
    storedAddress: [suite, op, pool[dtype], data.backends[column]].join("/"),
    backend, calls, values,
    dtype: pool[dtype], verdict: pool[verdict], route: pool[route],
    checks: pool[checks], notes: pool[notes], kernels: pool[kernels], avoid: pool[avoid],
    advisories: pool[advisories],
    findings: findings.map(unpackFinding),
    get accuracy() { return accuracy === undefined ? null : unpackAccuracy(accuracy); },
  };
  cellAt.set(cell.address, cell);
  return cell;
}

const rows = data.rows.map(([suite, op, columns]) => ({
  suite: pool[suite],
  op: pool[op],
  cells: columns.flatMap((cells, column) =>
    cells.map((cell) => unpackCell(pool[suite], pool[op], column, cell))),
}));

const encodePlace = (place) => place.split("/").map(encodeURIComponent).join("/");
const linkTo = (cell) => `#${encodePlace(cell.address)}`;
const phrases = new Map(data.checks);
const explained = (check) => phrases.get(check) ?? check;

