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
    name: isLog ? "input (log scale)" : "input",
    place: (value) => from + (to - from) * share(value),
    ticks: [...new Set(ticks)].filter((tick) => Math.abs(share(tick) - 0.5) <= 0.53),
  };
}

// Those of `candidates`, the first preferred, that leave `room` between each other.
function spaced(candidates, place, room) {
  const kept = [];
  for (const value of candidates) {
    if (kept.every((other) => Math.abs(place(other) - place(value)) >= room)) kept.push(value);
  }
  return kept;
}

const power = (exponent) => Number(`1e${exponent}`);

// A dtype's whole range, a half for each sign. On a plain log scale of 600 decades, all everyday
// inputs would share one pixel, so the exponent is itself compressed away from 0.
function rangeScale(values, from, to) {
  const bend = (size) => Math.asinh(Math.log10(size));
  const bent = values.filter(Boolean).map((value) => bend(Math.abs(value)));
  const low = bent.reduce((a, b) => Math.min(a, b), bend(0.1));
  const high = bent.reduce((a, b) => Math.max(a, b), bend(10));
  const signs = [-1, 1].filter((sign) => values.some((value) => Math.sign(value) === sign));
  const zero = signs.length === 1 ? (signs[0] > 0 ? from : to) : (from + to) / 2;
  const gap = 10;
  const length = Math.max(zero - from, to - zero) - gap;
  const place = (value) => (value === 0 ? zero
    : zero + Math.sign(value) * (gap + length * (bend(Math.abs(value)) - low) / (high - low)));
  const sizes = [0, 300, 30, 4, 100, 10, -300, -30, -10, -4, 1, -1, 2, -2].map(power)
    .filter((size) => bend(size) >= low && bend(size) <= high);
  const ticks = [0, ...sizes.flatMap((size) => signs.map((sign) => sign * size))];
  return {
    name: "input (signed log scale, stretched around ±1)",
    place, ticks: spaced(ticks, place, 40), ruled: true,
  };
}

// From no error up: linear while all is near the budget, else logarithmic above 1.
function errorScale(values, from, to) {
  const most = values.reduce((a, b) => Math.max(a, b), 0) || 1;
  const isLog = most > 50;
  const bend = (value) => (isLog ? Math.log10(1 + value) : value);
  const place = (value) => from + (to - from) * (bend(Math.max(value, 0)) / bend(most));
  const decades = Math.floor(Math.log10(most));
  const step = isLog ? [1, 2, 5, 10, 20, 50, 100].find((one) => decades / one <= 6)
    : [0.2, 0.5, 1, 2].map((one) => one * power(decades)).find((one) => most / one <= 5);
  const ticks = [1, 2, 3, 4, 5, 6].map((n) => (isLog ? power(n * step) : n * step));
  return { place, ticks: spaced([0, ...ticks.filter((tick) => tick <= most)], place, 13) };
}

function plot({ points, budget, measure: named, allowed: isLawful }, inputScale = scale, outputScale = scale) {
  const measure = named === "bounds" ? "× allowed" : named;
  const { width, height, left, top } = PLOT;
  const [right, bottom] = [width - PLOT.right, height - PLOT.bottom];
  const x = inputScale(points.map(([input]) => input), left + 8, right - 8, false);
  const y = outputScale([0, budget ?? 0, ...points.map(([, error]) => error)], bottom, top + 6, true);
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
    x.ruled ? x.ticks.map((tick) =>
      shape("line", { x1: x.place(tick), x2: x.place(tick), y1: top, y2: bottom + 4 })) : [],
    label(x.name, (left + right) / 2, height - 4, "middle"),
    label(`error (${measure})`, -(top + bottom) / 2, 10, "middle", { transform: "rotate(-90)" }),
    points.map(([input, error]) => shape(
      "circle",
      { cx: x.place(input), cy: y.place(error), r: 2.5, class: isOver(error) && !isLawful ? "over" : "within" },
      shape("title", {}, `${input}: ${brief(error)} ${measure}`),
    )),
    budget === null ? [] : [
      level(budget, { class: "budget" }),
      label(`budget: ${brief(budget)} ${measure}`, right, y.place(budget) - 4, "end", { class: "budget" }),
    ],
  );
}

