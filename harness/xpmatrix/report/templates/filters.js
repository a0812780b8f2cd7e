// Which cells and findings the filters leave, and the verdicts that follow from those.

const filters = document.getElementById("filters");
const suites = [...new Set(rows.map((row) => row.suite))];
const severity = (verdict) => data.verdicts[verdict][3];
const worstOf = (verdicts) => verdicts.reduce((a, b) => (severity(b) > severity(a) ? b : a), "pass");

function combine(verdicts) {
  if (new Set(verdicts).size === 1) return verdicts[0];
  const worst = worstOf(verdicts);
  return worst === "unsupported" ? "partial" : worst;
}

// As Scope.of_cell has it. With no check left, there is no verdict.
function narrowed(cell, hasCheck, everydayOnly) {
  if (data.whole.includes(cell.verdict)) return cell;
  const findings = cell.findings.filter((f) => f.endsEarly || (hasCheck(f.check) && !(everydayOnly && f.edge)));
  const verdicts = findings.map((finding) => finding.verdict);
  for (const [check, verdict] of cell.checks) {
    const isOwn = (finding) => finding.check === check;
    if (!hasCheck(check) || findings.some(isOwn) || (everydayOnly && data.edge.includes(check))) continue;
    if (!cell.findings.some(isOwn)) verdicts.push(verdict);
    else if (verdict !== "unsupported") verdicts.push("pass");
  }
  return { findings, verdict: verdicts.length ? combine(verdicts) : null };
}

function scoped(cell, { scope, check, ignore }) {
  if (check && !cell.checks.some(([name]) => name === check)) return { findings: [], verdict: null };
  const hasCheck = (name) => (!check || name === check) && !ignore.includes(name);
  const every = narrowed(cell, hasCheck, scope === "everyday");
  const lead = scope ? every : narrowed(cell, hasCheck, true);
  const verdict = lead.verdict ?? every.verdict;
  const isWorse = verdict && severity(every.verdict) > severity(verdict)
    && (isRed(every.verdict) || verdict !== "unsupported");
  return { findings: every.findings, verdict, edge: isWorse ? every.verdict : null };
}

const textOf = (finding) => (finding.text ??= [finding.check, finding.inputs, finding.verdict, finding.message,
  finding.cause, finding.bug, finding.reason].join(" ").toLowerCase());

// Gives each cell its `shown` verdicts and whether it `matches`, and returns the causes that do.
function applyFilters(wanted) {
  const query = wanted.search.trim().toLowerCase();
  const cause = Number(query.match(/^cause:(\d+)$/)?.[1]);
  const words = cause ? [] : query.split(/\s+/).filter(Boolean);
  const holdsAll = (text) => words.every((word) => text.includes(word));
  const isWanted = { "": () => true, red: isRed, "not-pass": (verdict) => verdict !== "pass" }[wanted.verdict]
    ?? ((verdict) => verdict === wanted.verdict);
  const allows = (name, value) => !wanted[name] || wanted[name] === value;
  const causes = new Set();
  for (const row of rows) {
    row.named = words.length > 0 && holdsAll(row.op.toLowerCase());
    for (const cell of row.cells) {
      cell.shown = scoped(cell, wanted);
      const { verdict, edge, findings } = cell.shown;
      cell.chosen = Boolean(verdict) && allows("suite", row.suite) && allows("backend", cell.backend)
        && allows("dtype", cell.dtype);
      cell.matches = false;
      if (!cell.chosen) continue;
      const own = words.length ? [cell.address, cell.route, ...cell.kernels].join(" ").toLowerCase() : "";
      const found = findings.filter((f) => isWanted(f.verdict) && (cause ? f.group === cause
        : holdsAll(`${own} ${textOf(f)}`)));
      for (const finding of found) causes.add(finding.group);
      const judged = isWanted(verdict) || (edge !== null && isWanted(edge));
      cell.matches = judged && (cause ? found.length > 0 : !words.length || holdsAll(
        [own, verdict, ...cell.notes, ...cell.advisories.flat(), ...findings.map(textOf)].join(" ").toLowerCase()));
    }
  }
  return causes;
}

function readFilters() {
  const form = new FormData(filters);
  return { ...Object.fromEntries(form), ignore: form.getAll("ignore") };
}

// Only what differs from the defaults.
const filtersAsQuery = () => new URLSearchParams([...new FormData(filters)]
  .filter(([name, value]) => value !== (name === "scope" ? data.scope : ""))).toString();

function setFilters(query) {
  const given = new URLSearchParams(query);
  for (const control of filters.querySelectorAll("input, select")) {
    const value = given.get(control.name) ?? (control.name === "scope" ? data.scope : "");
    if (control.type === "checkbox") control.checked = given.getAll("ignore").includes(control.value);
    else if (!control.options) control.value = value;
    else control.value = [...control.options].find((o) => o.value.toLowerCase() === value.toLowerCase())?.value ?? "";
  }
}

// The check of a fault of a whole graph is its bug's id, and those would swamp the list.
const failingChecks = [...new Set([...cellAt.values()].flatMap((cell) =>
  cell.findings.filter((finding) => finding.check !== finding.bug).map((finding) => finding.check)))].sort();
for (const [name, values] of Object.entries({ suite: suites, backend: data.columns, dtype: data.dtypes })) {
  filters.elements[name].append(...values.map((value) => new Option(value, value)));
}
filters.elements.check.append(...failingChecks.map((check) => new Option(explained(check), check)));
document.getElementById("ignored").append(...failingChecks.map((check) =>
  element("label", {}, element("input", { type: "checkbox", name: "ignore", value: check }), ` ${explained(check)}`)));
