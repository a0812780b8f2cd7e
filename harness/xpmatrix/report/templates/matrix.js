// The matrix, and moving about in it.

const tables = document.getElementById("tables");

function cellLink(cell) {
  const { verdict, edge } = cell.shown;
  const label = [`${cell.address}: ${verdict}`, edge && `${edge} on edge input`, cell.route]
    .filter(Boolean).join(", ");
  const classes = [verdict, cell.route === "composed" && "composed", !cell.matches && "other"];
  cell.link = element("a", {
    href: linkTo(cell), "aria-label": label, title: label, tabindex: -1,
    class: classes.filter(Boolean).join(" "), ...(edge && { "data-edge": edge }),
  }, data.verdicts[verdict][0]);
  return cell.link;
}

// From lengths of text, so that no row has to be measured. A backend's last dtype takes the gap
// before the next backend, and whatever more its name needs.
function columnWidths(name, shown, groups) {
  const names = Math.max(13 * name.length, ...shown.map((row) => 8 * row.op.length));
  const widths = [`min(${16 + Math.min(names, 400)}px, 40vw)`, ...groups.flatMap((group) => group.map((s, i) =>
    (i < group.length - 1 ? "var(--cell)"
      : `calc(14px + max(var(--cell), ${9.5 * s.backend.length}px - ${i} * var(--cell)))`)))];
  return `--columns: ${widths.join(" ")}; --width: calc(${widths.join(" + ")})`;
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
    return element("tr", {}, element("th", { scope: "row", title: row.op }, row.op),
      slots.map((s) => element("td", {}, own.has(slot(s)) && cellLink(own.get(slot(s))))));
  };
  const table = element(
    "table", { class: "grid", style: columnWidths(name, shown, groups), "aria-label": `Suite ${name}` },
    element("thead", {},
      element("tr", {}, element("td"), groups.map(({ length, 0: first }) =>
        element("th", { scope: "colgroup", colspan: length, style: `grid-column: span ${length}` },
          element("span", {}, first.backend)))),
      element("tr", {}, element("th", { class: "suite" }, name), slots.map((s) =>
        element("th", { scope: "col" }, element("span", {}, heading(s)))))),
    element("tbody", {}, shown.map(line)),
  );
  makeTabStop(table.querySelector("a:not(.other)"));
  return table;
}

// Returns how many cells match. "cos" most likely means the op, so such rows come first.
function drawMatrix() {
  const shown = rows.filter((row) => row.cells.some((cell) => cell.matches))
    .map((row) => ({ ...row, cells: row.cells.filter((cell) => cell.chosen) }))
    .sort((a, b) => b.named - a.named || (a.named && a.op.length - b.op.length));
  tables.replaceChildren(...[...new Set(shown.map((row) => row.suite))].map((name) =>
    suiteTable(name, shown.filter((row) => row.suite === name))));
  if (!shown.length) tables.append(element("p", {}, "No cell matches."));
  return shown.reduce((count, row) => count + row.cells.filter((cell) => cell.matches).length, 0);
}

// One stop in each table, so that Tab does not walk through thousands of cells.
function makeTabStop(link) {
  for (const stop of link.closest("table").querySelectorAll('a[tabindex="0"]')) stop.tabIndex = -1;
  link.tabIndex = 0;
}

const MOVES = {
  ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -Infinity], End: [0, Infinity],
  ArrowUp: [-1, 0], ArrowDown: [1, 0], PageUp: [-20, 0], PageDown: [20, 0],
};
// Kept through rows that have no cell there, as a text editor keeps its column.
let goal = { link: null, column: 0 };

function neighbour(link, [down, across]) {
  const stepped = (line, from, step) => line[Math.max(0, Math.min(line.length - 1, line.indexOf(from) + step))];
  const linksOf = (row) => [...row.querySelectorAll("a")].filter((a) => a === link || !a.matches(".other"));
  const row = link.closest("tr");
  if (across) return stepped(linksOf(row), link, across);
  const column = goal.link === link ? goal.column : link.parentElement.cellIndex;
  const distance = (a) => Math.abs(a.parentElement.cellIndex - column);
  const links = linksOf(stepped([...tables.querySelectorAll("tbody tr")], row, down));
  goal = { link: links.reduce((a, b) => (distance(b) < distance(a) ? b : a)), column };
  return goal.link;
}

tables.addEventListener("focusin", (event) => makeTabStop(event.target));
tables.addEventListener("keydown", (event) => {
  if (event.altKey || event.metaKey || !MOVES[event.key]) return;
  event.preventDefault();
  const next = neighbour(event.target, MOVES[event.key]);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
});
