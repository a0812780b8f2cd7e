// The matrix, its filters, and moving about in it.

const [filters, tables, detail] =
  ["filters", "tables", "detail"].map((id) => document.getElementById(id));
const { search, suite, backend, dtype, verdict } = filters.elements;
const suites = [...new Set(rows.map((row) => row.suite))];
let openCell = null;

function matcher() {
  const query = search.value.trim().toLowerCase();
  const cause = Number(query.match(/^cause:(\d+)$/)?.[1]);
  const words = query.split(/\s+/).filter(Boolean);
  const named = (row) => words.every((word) => row.op.toLowerCase().includes(word));
  // "cos" means the op, not every message that mentions it.
  const byName = rows.some(named);
  const found = (row, cell) => {
    if (cause) return cell.findings.some((finding) => finding.group === cause);
    if (byName) return named(row);
    cell.text ??= [cell.address, cell.route, ...cell.notes, ...cell.advisories.flat(),
      ...cell.findings.flatMap((f) => [f.check, f.message, f.cause, f.bug, f.reason]),
    ].join(" ").toLowerCase();
    return words.every((word) => cell.text.includes(word));
  };
  const wanted = verdict.value;
  const judged = (cell) => (wanted === "red" ? isRed(cell.verdict) : !wanted || cell.verdict === wanted);
  return (row, cell) => judged(cell) && found(row, cell);
}

function cellLink(cell) {
  if (!cell.link) {
    const label = [`${cell.address}: ${cell.verdict}`, cell.route].filter(Boolean).join(", ");
    cell.link = element("a", { href: linkTo(cell), "aria-label": label, title: label, tabindex: -1 },
      data.verdicts[cell.verdict][0]);
  }
  const composed = cell.route === "composed" ? " composed" : "";
  cell.link.className = `${cell.verdict}${composed}${cell.matches ? "" : " other"}`;
  return cell.link;
}

// In pixels, from lengths of text, so that no row has to be measured. A backend's last dtype
// takes the gap before the next backend, and whatever more its name needs.
function columnWidths(name, shown, groups) {
  const names = Math.max(13 * name.length, ...shown.map((row) => 8 * row.op.length));
  const widths = [16 + Math.min(names, 400), ...groups.flatMap((group) => group.map((s, i) =>
    (i < group.length - 1 ? 20 : 14 + Math.max(20, 9.5 * s.backend.length - 20 * i))))];
  return `--columns: ${widths.join("px ")}px; --width: ${widths.reduce((a, b) => a + b)}px`;
}

function suiteTable(name, shown) {
  const slot = (cell) => `${cell.backend}\n${cell.dtype}`;
  const used = new Set(shown.flatMap((row) => row.cells.map(slot)));
  const groups = data.columns
    .map((column) => data.dtypes.map((d) => ({ backend: column, dtype: d })).filter((s) => used.has(slot(s))))
    .filter((group) => group.length);
  const slots = groups.flat();
  const heading = (s) => s.dtype + (data.extensions.includes(s.dtype) ? "*" : "");
  const line = (row) => {
    const own = new Map(row.cells.map((cell) => [slot(cell), cell]));
    return element("tr", {}, element("th", { scope: "row" }, row.op),
      slots.map((s) => element("td", {}, own.has(slot(s)) && cellLink(own.get(slot(s))))));
  };
  const table = element(
    "table", { class: "grid", style: columnWidths(name, shown, groups), "aria-label": `Suite ${name}` },
    element("thead", {},
      element("tr", {}, element("td"), groups.map(({ length, 0: first }) =>
        element("th", { scope: "colgroup", colspan: length, style: `grid-column: span ${length}` }, first.backend))),
      element("tr", {}, element("th", { class: "suite" }, name), slots.map((s) =>
        element("th", { scope: "col" }, element("span", {}, heading(s)))))),
    element("tbody", {}, shown.map(line)),
  );
  makeTabStop(table.querySelector("a:not(.other)"));
  return table;
}

function draw() {
  const matches = matcher();
  const allows = (select, value) => !select.value || select.value === value;
  const shown = [];
  let count = 0;
  for (const row of rows.filter((one) => allows(suite, one.suite))) {
    const cells = row.cells.filter((cell) => allows(backend, cell.backend) && allows(dtype, cell.dtype));
    const hits = cells.filter((cell) => (cell.matches = matches(row, cell))).length;
    if (hits) shown.push({ ...row, cells });
    count += hits;
  }
  const bySuite = suites.map((name) => [name, shown.filter((row) => row.suite === name)]);
  tables.replaceChildren();
  tables.append(...bySuite.filter(([, own]) => own.length).map((pair) => suiteTable(...pair)));
  if (!count) tables.append(element("p", {}, "No cell matches."));
  document.getElementById("count").value = `${count} of ${cellAt.size} cells`;
}

// One stop in each table, so that Tab does not walk through thousands of cells.
function makeTabStop(link) {
  for (const stop of link.closest("table").querySelectorAll('a[tabindex="0"]')) stop.tabIndex = -1;
  link.tabIndex = 0;
}

function neighbour(link, key) {
  const cell = link.parentElement;
  const row = cell.parentElement;
  const body = [...row.parentElement.rows];
  const across = [...row.cells].map((td) => td.querySelector("a")).filter(Boolean);
  const down = body.map((tr) => tr.cells[cell.cellIndex].querySelector("a")).filter(Boolean);
  const move = {
    ArrowLeft: [across, -1], ArrowRight: [across, 1], Home: [across, -Infinity], End: [across, Infinity],
    ArrowUp: [down, -1], ArrowDown: [down, 1], PageUp: [down, -20], PageDown: [down, 20],
  }[key];
  if (!move) return null;
  const [line, step] = move;
  return line[Math.max(0, Math.min(line.length - 1, line.indexOf(link) + step))];
}

function closeDetail() {
  const link = openCell?.link;
  history.replaceState(null, "", location.href.split("#")[0]);
  followLocation();
  (link?.isConnected ? link : search).focus();
}

function locatedCell() {
  try {
    return cellAt.get(decodeURI(location.hash.slice(1)));
  } catch {
    return undefined;
  }
}

function followLocation() {
  openCell?.link?.removeAttribute("aria-current");
  openCell = locatedCell();
  detail.hidden = !openCell;
  document.body.classList.toggle("with-detail", Boolean(openCell));
  if (!openCell) return;
  const close = element("button", { type: "button" }, "Close");
  close.addEventListener("click", closeDetail);
  detail.replaceChildren(close, ...cellBlocks(openCell));
  detail.scrollTop = 0;
  openCell.link?.setAttribute("aria-current", "true");
  openCell.link?.scrollIntoView({ block: "nearest", inline: "nearest" });
  detail.focus({ preventScroll: true });
}

for (const [select, values] of [[suite, suites], [backend, data.columns], [dtype, data.dtypes]]) {
  select.append(...values.map((value) => new Option(value, value)));
}
filters.addEventListener("input", draw);
filters.addEventListener("submit", (event) => {
  event.preventDefault();
  tables.querySelector('a[tabindex="0"]')?.focus();
});
tables.addEventListener("focusin", (event) => makeTabStop(event.target));
tables.addEventListener("keydown", (event) => {
  const next = !event.altKey && !event.metaKey && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});
document.getElementById("causes").addEventListener("click", (event) => {
  if (!event.target.dataset.cause) return;
  filters.reset();
  search.value = `cause:${event.target.dataset.cause}`;
  draw();
  search.focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && openCell) closeDetail();
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});
addEventListener("hashchange", followLocation);
draw();
followLocation();
