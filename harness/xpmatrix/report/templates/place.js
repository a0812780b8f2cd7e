// The URL says what is shown: #PLACE?FILTERS, where a place is a section, a cell or a bug.

const [bar, detail, count] = ["bar", "detail", "count"].map((id) => document.getElementById(id));
const sections = [...document.querySelectorAll("main > section")];
const { search } = filters.elements;
const drawn = { query: null, cell: null, cells: 0, causes: 0 };

function located() {
  const [, place, query = ""] = location.hash.match(/^#?([^?]*)(?:\?(.*))?$/s);
  try {
    return { place: decodeURIComponent(place), query };
  } catch {
    return { place, query };
  }
}

const hashOf = (place, query) => `#${encodePlace(place)}${query && `?${query}`}`;

function targetOf(place) {
  const folded = place.toLowerCase().replace(/\/$/, "");
  const cell = cellAt.get(place) ?? [...cellAt.values()].find((one) => one.address.toLowerCase() === folded);
  const cause = data.bugs.findIndex((id) => id && id.toLowerCase() === folded) + 1;
  const node = cell ? null : document.getElementById(cause ? `cause-${cause}` : folded || "matrix");
  return { cell, node, section: node?.closest("main > section") };
}

// Whose bugs the filters leave, and how many.
function tally(causes) {
  if (!causes.length) return "No finding matches.";
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const parties = causes.map((cause) => data.parties[cause - 1]).filter(Boolean);
  const shares = [...new Set(parties)].map((party) => [party, parties.filter((one) => one === party).length])
    .sort((a, b) => b[1] - a[1]).map((share) => share.join(" ")).join(", ");
  const others = causes.filter((cause) => data.gaps[cause - 1]).length;
  return `${counted(parties.length, "bug")}${shares && ` (${shares})`}, and ${counted(others, "gap")}. `
    + "A bug is one cause of wrong answers, crashes or hangs; a gap is one reason for refusing calls.";
}

function redraw(query) {
  if (query === drawn.query) return;
  drawn.query = query;
  if (query !== filtersAsQuery()) setFilters(query);
  const wanted = readFilters();
  const causes = applyFilters(wanted);
  [drawn.cells, drawn.causes] = [drawMatrix(), causes.size];
  for (const item of document.querySelectorAll("#causes > ol > li")) item.hidden = !causes.has(item.value);
  document.getElementById("tally").textContent = tally([...causes]);
  document.getElementById("reading").hidden = wanted.scope !== "";
  // They count everything, so they would contradict a filtered list.
  for (const id of ["summary", "totals"]) document.getElementById(id).hidden = filtersAsQuery() !== "";
  document.getElementById("ignoring").textContent =
    wanted.ignore.length ? `Ignoring ${wanted.ignore.length}` : "Ignore checks";
}

function showPanel(blocks) {
  detail.hidden = !blocks;
  document.body.classList.toggle("with-detail", Boolean(blocks));
  if (!blocks) return;
  const close = element("button", { type: "button" }, "Close");
  close.addEventListener("click", closePanel);
  detail.replaceChildren(close, ...blocks);
  detail.scrollTop = 0;
}

function follow() {
  const { place, query } = located();
  const { cell, node, section } = targetOf(place);
  const view = section ?? sections[0];
  const before = drawn.cell;
  redraw(query);
  for (const each of sections) each.hidden = each !== view;
  for (const link of bar.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
  filters.hidden = !["matrix", "causes"].includes(view.id);
  count.value = view.id === "causes" ? `${drawn.causes} of ${data.bugs.length} bugs and gaps`
    : `${drawn.cells} of ${cellAt.size} cells`;
  document.querySelector(".located")?.classList.remove("located");
  (cell?.link ?? (node === section ? null : node))?.classList.add("located");
  drawn.cell = cell;
  if (!cell || cell !== before) showPanel(cell ? cellBlocks(cell) : !section && unknownBlocks(place));
  if (cell) document.getElementById("unfiltered").hidden = cell.shown.findings.length === cell.findings.length;
  measureBar();
  if (history.state?.scroll) scrollTo(...history.state.scroll);
  else if (section && node !== section) node.scrollIntoView();
  else if (!cell) scrollTo(0, 0);
  // The first pass lays the row out.
  for (const _ of cell?.link?.isConnected ? [1, 2] : []) cell.link.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (cell !== before && !detail.hidden) detail.focus({ preventScroll: true });
  if (before && detail.hidden) (before.link?.isConnected ? before.link : search).focus({ preventScroll: true });
}

const rememberScroll = () => history.replaceState({ ...history.state, scroll: [scrollX, scrollY] }, "");

// `opened` counts the cells that were opened in a row, so that closing can go back past them all.
function go(place, query, state = {}, replace = false) {
  rememberScroll();
  history[replace || hashOf(place, query) === location.hash ? "replaceState" : "pushState"](
    state, "", hashOf(place, query));
  follow();
}

let atClose = null;

function closePanel() {
  const scroll = [scrollX, scrollY];
  if (!history.state?.opened) return go("matrix", located().query, { scroll }, true);
  atClose = { scroll, query: located().query };
  history.go(-history.state.opened);
}

function filtersChanged(event) {
  const { place } = located();
  const { section } = targetOf(place);
  // A word is one step of the history, not one for each letter.
  const typing = event.target === search;
  // Beside an open cell, closing it must still go back past every step that shows it.
  if (history.state?.opened) go(place, filtersAsQuery(), { opened: history.state.opened }, true);
  else go(section?.id ?? place, filtersAsQuery(), { typing }, typing && Boolean(history.state?.typing));
}

function measureBar() {
  document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [encoded, own] = link.getAttribute("href").slice(1).split("?");
  const place = decodeURIComponent(encoded);
  const { cell, node } = targetOf(place);
  if (cell && cell === drawn.cell) return;
  const inRow = cell && (detail.hidden ? !sections[0].hidden : history.state?.opened);
  const state = inRow ? { opened: (detail.hidden ? 0 : history.state.opened) + 1 } : {};
  go(place, own ?? (node?.hidden && node.matches("li") ? "" : located().query), state);
});
filters.addEventListener("input", filtersChanged);
filters.addEventListener("reset", (event) => {
  event.preventDefault();
  setFilters("");
  filtersChanged(event);
});
filters.addEventListener("submit", (event) => {
  event.preventDefault();
  tables.querySelector('a[tabindex="0"]')?.focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !detail.hidden && !document.querySelector(":popover-open")) closePanel();
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});
addEventListener("popstate", () => {
  const closed = atClose;
  atClose = null;
  if (!closed) follow();
  else if (closed.query !== located().query) go("matrix", closed.query, { scroll: closed.scroll });
  else go(located().place, closed.query, { scroll: closed.scroll }, true);
});
let resting;
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(rememberScroll, 100);
});
addEventListener("beforeunload", rememberScroll);
new ResizeObserver(measureBar).observe(bar);
history.scrollRestoration = "manual";
document.body.classList.add("live");
follow();
