// The panel that shows one cell.

function scriptBlock(lines, open) {
  const text = element("pre", { tabindex: 0 }, lines.map((line) => pool[line]).join("\n"));
  const copy = element("button", { type: "button" }, "Copy the script");
  copy.addEventListener("click", async () => {
    // Where the clipboard is closed to the page, the selection is ready for Ctrl+C.
    getSelection().selectAllChildren(text);
    const copied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
    copy.textContent = copied ? "Copied" : "Selected";
  });
  const summary = element("summary", {}, "Script that shows it");
  return element("details", open ? { open: "" } : {}, summary, text, copy);
}

const figure = (finding) => element("figure", {},
  element("figcaption", { class: "hint" }, `Error against input, check ${finding.check}`), plot(finding));

const fieldList = (fields) => element("dl", {}, Object.entries(fields).filter(([, text]) => text)
  .flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));

const advisoryBlock = ([topic, message, input, returned]) => element("section", { class: "advisory" },
  element("h3", {}, `Advisory, not a fault: ${topic}`), fieldList({ input, returned, why: message }));

function accuracyBlock(accuracy) {
  const { size, measure, notFiniteAt, points } = accuracy;
  const judged = accuracy.allowed ? "; no fault, since a wider budget applies here"
    : accuracy.over ? "; over the budget" : "";
  const tried = accuracy.exhaustive ? "of every input of the dtype" : "of samples";
  const fields = {
    "worst error": size && size + judged,
    at: size && `${accuracy.at}, ${tried}`,
    "nan or inf": notFiniteAt && `for a finite result, or the reverse, at ${notFiniteAt}`,
  };
  const caption = "The worst finite error in each stretch of the first operand.";
  return element("section", { class: "accuracy" },
    fieldList(fields),
    points.length > 0 && plot(accuracy, rangeScale, errorScale),
    element("p", { class: "hint" }, points.length > 0 && `${caption} `, data.measures[measure]));
}

function findingBlock(finding, isFirst, isPlotted, isFirstOfBug) {
  const { verdict } = finding;
  const red = isRed(verdict);
  const fields = {
    input: finding.input,
    variant: finding.variant,
    origin: finding.origin,
    returned: red && finding.returned,
    right: red && finding.right,
    why: !(red && finding.message === finding.returned) && finding.message,
    error: finding.size && `reaches ${finding.size} in this finding`,
    warning: finding.warning,
    raised: finding.traceback,
    cause: finding.cause,
    [red ? "bug" : "gap"]: finding.bug,
    reason: isFirstOfBug && finding.reason,
  };
  const what = ["wrong", "inexact"].includes(verdict) ? `${verdict} ${finding.kind}` : verdict;
  return element(
    "section", {},
    element("h3", {}, mark(verdict), ` ${explained(finding.check)}: ${what}`, finding.edge && ", on edge input"),
    fieldList(fields),
    isPlotted && figure(finding),
    element("p", {}, element("a", { href: `#cause-${finding.group}` }, `All about this ${red ? "bug" : "gap"}`)),
    finding.scriptLines.length > 0 && scriptBlock(finding.scriptLines, isFirst),
  );
}

function cellBlocks(cell) {
  const facts = [
    `${cell.calls} calls, ${cell.values} values judged`,
    data.routes[cell.route] ?? cell.route,
    cell.kernels.length > 0 && `kernels ${cell.kernels.join(", ")}`,
    data.extensions.includes(cell.dtype) && "an extension dtype",
  ];
  const { accuracy } = cell;
  // Without a plot of the whole cell, that of the broadest finding comes first.
  const plotted = accuracy?.points.length ? [] : cell.findings.filter((one) => one.points.length);
  const overview = plotted.find((finding) => finding.check === "ordinary") ?? plotted[0];
  const firstOfBug = ({ group, reason }) =>
    cell.findings.find((other) => other.group === group && other.reason === reason);
  const { verdict, edge } = scoped(cell, { scope: data.scope, ignore: [] });
  const verdictLine = (own, where) => element("p", {}, mark(own), " ", element("strong", {}, own),
    `${where}: ${data.verdicts[own][1]}.`);
  const avoid = cell.avoid.map(([inputs, example]) =>
    element("li", {}, inputs, example && [", as in ", element("code", {}, example)]));
  return [
    element("h2", {}, cell.address),
    verdictLine(verdict ?? cell.verdict, edge ? " on everyday input" : ""),
    edge && verdictLine(edge, " on edge input"),
    element("p", { class: "hint", id: "unfiltered" }, "This panel has the findings that the filters leave out too."),
    accuracy && accuracyBlock(accuracy),
    overview && figure(overview),
    avoid.length > 0 && element("section", { class: "avoid" },
      element("h3", {}, "Inputs to avoid"), element("ul", {}, avoid)),
    ...cell.findings.map((finding, position) => findingBlock(finding, position === 0,
      finding !== overview && plotted.includes(finding), finding === firstOfBug(finding))),
    cell.findings.some((finding) => finding.input && !finding.scriptLines.length) && element("p", { class: "hint" },
      "For the script of any finding: ", element("code", {}, `xpmatrix repro RESULTS ${cell.storedAddress} --check NAME`)),
    ...cell.advisories.map(advisoryBlock),
    element("section", {}, element("h3", {}, "Checks"),
      element("ul", { class: "legend", "aria-label": "Checks" }, cell.checks.map(([check, own]) =>
        element("li", {}, mark(own), ` ${explained(check)}: ${own}`))),
      cell.notes.map((note) => element("p", {}, `Note: ${note}`)),
      element("p", { class: "hint" }, facts.filter(Boolean).join("; "))),
  ].filter(Boolean);
}

// For an address that is no cell: those that share the most parts with it, above all the op.
function unknownBlocks(place) {
  const parts = place.toLowerCase().split("/");
  const likeness = (cell) => cell.address.toLowerCase().split("/")
    .reduce((sum, part, i) => sum + parts.includes(part) * (i === 1 ? 4 : 1), 0);
  const nearest = [...cellAt.values()].map((cell) => [likeness(cell), cell]).filter(([score]) => score)
    .sort((a, b) => b[0] - a[0]).slice(0, 8);
  return [
    element("h2", {}, "Not in this report"),
    element("p", {}, "It has no cell, bug or section ", element("code", {}, place), ".",
      nearest.length > 0 && " The nearest cells are:"),
    element("ul", {}, nearest.map(([, cell]) =>
      element("li", {}, element("a", { href: linkTo(cell) }, cell.address)))),
  ];
}
