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
  const { worst, measure, budget, notFiniteAt, points } = accuracy;
  const size = measure === "bounds" ? `${worst} times the error bound for that input`
    : `${worst} ${measure}${budget === null ? "" : `, budget ${brief(budget)}`}`;
  const judged = accuracy.allowed ? "; no fault, since a wider budget applies here"
    : accuracy.over ? "; over the budget" : "";
  const hasFinite = worst !== "0" || !notFiniteAt;
  const fields = {
    worst: hasFinite && size + judged,
    at: hasFinite && accuracy.at,
    "nan or inf": notFiniteAt && `for a finite result, or the reverse, at ${notFiniteAt}`,
    inputs: accuracy.exhaustive ? "every one of the dtype" : "samples, so another may be worse",
  };
  const caption = "The worst finite error in each stretch of the first operand, or of its modulus";
  return element("section", { class: "accuracy" },
    element("h3", {}, "Accuracy, over all checks"),
    fieldList(fields),
    points.length > 0 && element("figure", {},
      element("figcaption", { class: "hint" }, caption), plot(accuracy, rangeScale, errorScale)));
}

function findingBlock(finding, isFirst, isPlotted, isFirstOfBug) {
  const { verdict, error, budget, measure } = finding;
  const red = isRed(verdict);
  const allowed = budget === null ? "" : `, budget ${brief(budget)}`;
  const fields = {
    input: finding.input,
    variant: finding.variant,
    origin: finding.origin,
    returned: red && finding.returned,
    right: red && finding.right,
    why: !(red && finding.message === finding.returned) && finding.message,
    error: error !== null && `reaches ${brief(error)} ${measure} in this finding${allowed}`,
    warning: finding.warning,
    raised: finding.traceback,
    cause: finding.cause,
    [red ? "bug" : "gap"]: finding.bug,
    "baseline reason": isFirstOfBug && finding.reason,
  };
  const what = ["wrong", "inexact"].includes(verdict) ? `${verdict} ${finding.kind}` : verdict;
  return element(
    "section", {},
    element("h3", {}, mark(verdict), ` ${finding.check}: ${what}`),
    fieldList(fields),
    isPlotted && figure(finding),
    element("p", {}, element("a", { href: `#cause-${finding.group}` }, `Filed under cause ${finding.group}`)),
    finding.scriptLines.length > 0 && scriptBlock(finding.scriptLines, isFirst),
  );
}

function cellBlocks(cell) {
  const facts = [
    `${cell.calls} calls, ${cell.values} values judged`,
    cell.route && `${cell.route} route`,
    data.extensions.includes(cell.dtype) && "an extension dtype",
  ];
  const { accuracy } = cell;
  // Without a plot of the whole cell, that of the broadest finding comes first.
  const plotted = accuracy?.points.length ? [] : cell.findings.filter((one) => one.points.length);
  const overview = plotted.find((finding) => finding.check === "ordinary") ?? plotted[0];
  const firstOfBug = ({ group, reason }) =>
    cell.findings.find((other) => other.group === group && other.reason === reason);
  return [
    element("h2", {}, cell.address),
    element("p", {}, mark(cell.verdict), " ", element("strong", {}, cell.verdict),
      `: ${data.verdicts[cell.verdict][1]}.`),
    element("p", { class: "hint" }, facts.filter(Boolean).join("; ")),
    element("ul", { class: "legend", "aria-label": "Checks" }, cell.checks.map(([check, verdict]) =>
      element("li", {}, mark(verdict), ` ${check}: ${verdict}`))),
    ...cell.notes.map((note) => element("p", {}, `Note: ${note}`)),
    ...(accuracy ? [accuracyBlock(accuracy)] : []),
    ...(overview ? [figure(overview)] : []),
    ...cell.findings.map((finding, position) => findingBlock(finding, position === 0,
      finding !== overview && plotted.includes(finding), finding === firstOfBug(finding))),
    ...cell.advisories.map(advisoryBlock),
  ];
}

