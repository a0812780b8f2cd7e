// Error against input, with the budget marked.

const PLOT = { width: 520, height: 190, left: 52, right: 20, top: 10, bottom: 36 };

function brief(value) {
  const size = Math.abs(value);
  const plain = size === 0 || (size >= 0.01 && size < 1e4);
  return plain ? String(Number(value.toPrecision(3)))
    : value.toExponential(2).replace(/\.?0*e\+?/, "e");
}

// Linear where the values are of one size; else logarithmic on both sides of zero.
function scale(values, from, to, logarithmic) {
  const sizes = values.filter(Boolean).map((value) => Math.log10(Math.abs(value)));
  const least = sizes.length ? Math.floor(Math.min(...sizes)) - 1 : 0;
  const isLog = logarithmic || Math.max(...sizes) - least > 5;
  const bend = (v) => (isLog && v ? Math.sign(v) * (Math.log10(Math.abs(v)) - least) : v);
  const unbend = (u) => (isLog && u ? Math.sign(u) * 10 ** Math.round(Math.abs(u) + least) : u);
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...values.map(bend)));
  const share = (v) => (high > low ? (bend(v) / 2 - low / 2) / (high / 2 - low / 2) : 0.5);
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((t) => unbend(low * (1 - t) + high * t));
  return {
    isLog,
    place: (value) => from + (to - from) * share(value),
    ticks: [...new Set(ticks)].filter((tick) => Math.abs(share(tick) - 0.5) <= 0.53),
  };
}

function plot({ points, budget, measure }) {
  const { width, height, left, top } = PLOT;
  const [right, bottom] = [width - PLOT.right, height - PLOT.bottom];
  const x = scale(points.map(([input]) => input), left + 8, right - 8, false);
  const y = scale([0, budget ?? 0, ...points.map(([, error]) => error)], bottom, top + 6, true);
  const isOver = (error) => budget !== null && error > budget;
  const label = (text, atX, atY, anchor, more) =>
    shape("text", { x: atX, y: atY, "text-anchor": anchor, ...more }, text);
  const level = (error, more) =>
    shape("line", { x1: left, x2: right, y1: y.place(error), y2: y.place(error), ...more });
  const over = points.filter(([, error]) => isOver(error)).length;
  const summary = `Error against input: ${over} of ${points.length} points are over the budget`;
  return shape(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary },
    y.ticks.flatMap((tick) => [level(tick), label(brief(tick), left - 6, y.place(tick) + 4, "end")]),
    x.ticks.map((tick) => label(brief(tick), x.place(tick), bottom + 16, "middle")),
    label(x.isLog ? "input (log scale)" : "input", (left + right) / 2, height - 4, "middle"),
    label(`error in ${measure}`, -(top + bottom) / 2, 10, "middle", { transform: "rotate(-90)" }),
    points.map(([input, error]) => shape(
      "circle",
      { cx: x.place(input), cy: y.place(error), r: 2.5, class: isOver(error) ? "over" : "within" },
      shape("title", {}, `${input}: ${brief(error)} ${measure}`),
    )),
    budget === null ? [] : [
      level(budget, { class: "budget" }),
      label(`budget: ${brief(budget)} ${measure}`, right, y.place(budget) - 4, "end", { class: "budget" }),
    ],
  );
}

