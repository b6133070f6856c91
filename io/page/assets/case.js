// The figures of one case. A view holds the run, the chosen case with its unpacked maps, the field and the time.

// Okabe and Ito's colours, and Moreland's diverging map, which is even in lightness on each side.
const colours = { realization: "#8a94a3", mean: "#000000", prediction: "#d55e00", law: "#0072b2", other: "#009e73" };
const diverging = [
  "#3b4cc0",
  "#6282ea",
  "#8db0fe",
  "#b8d0f9",
  "#dddddd",
  "#f5c4ad",
  "#f49a7b",
  "#de604d",
  "#b40426",
].map((c, i) => [i / 8, c]);
const palette = ["#000000", "#0072b2", "#009e73"];

const unitOf = (run, field) => run.units[field === "magnitude" ? "u" : field];
const withUnit = (run, text, name) => (unitOf(run, name) ? `${text} (${unitOf(run, name)})` : text);
const timeText = (run, i) => `${+run.times[i].toPrecision(6)} ${run.timeUnits}`.trim();
const timeAxis = (run) => ({ text: run.labels.time, nticks: 6 });
const logAxis = (text) => ({ text, type: "log", tickformat: "~g", nticks: 7 });
const line = (name, x, y, color, more = {}) => ({ name, x, y, mode: "lines", line: { color, width: 1.6, ...more } });
const symbol = (field) => (field === "magnitude" ? "|U|" : field);
const combine = (a, b, f) => a.map((row, i) => row.map((x, j) => f(x, b[i][j])));

// The lowest and the highest value of a map. It has NaN beyond the case's own line.
function extent(rows) {
  let low = Infinity;
  let high = -Infinity;
  for (const row of rows) {
    for (const value of row) {
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return [low, high];
}

const largest = (rows) => Math.max(...extent(rows).map(Math.abs));

// One kind of map for the chosen field, as [time][y], or undefined if the case has none.
function values({ run, maps, field }, kind) {
  const fields = maps[kind];
  if (field !== "magnitude") return fields?.[run.fields.indexOf(field)];
  return fields?.slice(0, run.components).reduce((sum, next) => combine(sum, next, Math.hypot));
}

const yAxis = ({ run, case: chosen }) => ({ text: run.labels.y, range: [-chosen.reach, chosen.reach] });

// A heat map whose colours span [low, high]. They diverge if that is centred on zero.
function heatmap(view, name, rows, [low, high]) {
  return {
    type: "heatmap",
    name,
    x: view.run.times,
    y: view.run.y,
    z: view.run.y.map((_, j) => Array.from(rows, (row) => row[j])),
    zmin: low,
    zmax: high,
    colorscale: low === -high ? diverging : "Viridis",
    colorbar: { title: { text: unitOf(view.run, view.field), side: "top" }, thickness: 12, outlinewidth: 0, xpad: 4 },
  };
}

function drawMaps(view) {
  const { run, field } = view;
  const [realization, mean, prediction] = ["realization", "mean", "prediction"].map((kind) => values(view, kind));
  const name = symbol(field);
  const ofMeans = field === "magnitude" ? " |U| is the magnitude of the mean components, not the mean of |U|." : "";
  const draw = (id, title, caption, ...traces) =>
    figure("maps", id, {
      title,
      caption,
      traces,
      x: { ...timeAxis(run), range: [0, run.times.at(-1)] },
      y: yAxis(view),
      legend: false,
    });
  const shown = [realization, mean].filter(Boolean).flat();
  const [least] = extent(shown);
  const most = largest(shown);
  const signed = least < -most / 4;
  const limits = signed ? [-most, most] : [least < most / 4 ? 0 : least, most || 1];

  if (realization)
    draw(
      "realization",
      `Realization: ${name}`,
      "The case's first realization.",
      heatmap(view, name, realization, limits),
    );
  draw(
    "mean",
    `Ensemble mean: ${name}`,
    `Over ${run.realizations} realizations.${ofMeans}`,
    heatmap(view, name, mean, limits),
  );
  if (prediction) {
    const caption = run.followsEddies ? "With the realization's own eddies." : `Of the mean.${ofMeans}`;
    draw("prediction", `Prediction: ${name}`, caption, heatmap(view, name, prediction, limits));
  }

  const [base, baseName] = prediction ? [prediction, "prediction"] : [mean, "mean"];
  for (const [kind, rows] of Object.entries({ realization, mean })) {
    if (!rows || rows === base) continue;
    const difference = combine(rows, base, (a, b) => a - b);
    const title = `${kind === "mean" ? "Mean" : "Realization"} − ${baseName}: ${name}`;
    draw(
      `${kind}-difference`,
      title,
      "Each difference has its own colour scale.",
      heatmap(
        view,
        name,
        difference,
        [-1, 1].map((sign) => sign * (largest(difference) || 1)),
      ),
    );
  }

  if (realization) {
    const eddies = view.case.eddies ?? [];
    const bars = line(
      "eddies",
      eddies.flatMap(([t]) => [t, t, null]),
      eddies.flatMap(([, from, to]) => [from, to, null]),
      signed ? "#000000" : "#ffffff",
      { width: 0.8 },
    );
    draw(
      "eddies",
      `Eddies over the realization: ${name}`,
      `Each bar is an eddy's time and extent: ${eddies.length < view.case.eddyCount ? `an even choice of ${eddies.length} out of` : "all"} ${view.case.eddyCount}.`,
      heatmap(view, name, realization, limits),
      bars,
    );
  }
}

function drawProfiles(view) {
  const { run, field, time } = view;
  const at = (kind) => values(view, kind)?.[time];
  const [mean, name, when] = [at("mean"), symbol(field), `t = ${timeText(run, time)}`];
  const traces = ["realization", "mean", "prediction"]
    .filter(at)
    .map((kind) => line(kind, run.y, at(kind), colours[kind], { width: kind === "realization" ? 1 : 1.6 }));
  const hasBand = field !== "magnitude" && run.realizations > 1;
  if (hasBand) {
    const rms = at("rms");
    const edge = (text, sign) =>
      line(
        text,
        run.y,
        mean.map((m, j) => m + (sign * rms[j]) / Math.sqrt(run.realizations - 1)),
        "#0072b2",
        { width: 0 },
      );
    traces.unshift(
      { ...edge("mean − standard error", -1), showlegend: false },
      { ...edge("± standard error", 1), fill: "tonexty", fillcolor: "rgba(0,114,178,0.3)" },
    );
  }
  const caption = hasBand ? "The band is one standard error of the mean, rms/√(N−1)." : "";
  figure("profiles", "profile", {
    title: `${name} at ${when}`,
    caption,
    traces,
    x: yAxis(view),
    y: { text: withUnit(run, name, field) },
  });

  const alike = run.fields.indexOf(field) >= run.components ? [field] : run.fields.slice(0, run.components);
  const rms = alike.flatMap((f, k) => {
    const [actual, predicted] = ["rms", "predictedRMS"].map((kind) => values({ ...view, field: f }, kind)?.[time]);
    return [
      line(f, run.y, actual, palette[k]),
      ...(predicted ? [line(`${f}, predicted`, run.y, predicted, palette[k], { dash: "dash" })] : []),
    ];
  });
  figure("profiles", "rms", {
    title: `Fluctuations at ${when}`,
    caption: "The rms about the ensemble mean.",
    traces: rms,
    x: yAxis(view),
    y: { text: withUnit(run, "rms", field), rangemode: "tozero" },
  });
}

function drawErrors({ run, field, case: chosen }) {
  if (!chosen.errors) return;
  const traces = Object.entries(chosen.errors).map(([kind, errors]) =>
    line(`against the ${kind}`, run.times, errors[field], colours[kind]),
  );
  const caption =
    field !== "v" && field !== "w" ? "" : "Where the true mean is zero, the error against the mean is relative to ‖u‖.";
  figure("profiles", "error", {
    title: `The prediction's error in ${symbol(field)}`,
    caption,
    traces,
    x: timeAxis(run),
    y: { text: "relative L2 error", rangemode: "tozero" },
  });
}

// An axis of a figure that Go has described, given the values along it.
function describedAxis({ text, log, fromZero, range }, values) {
  if (!log) return { text, range, rangemode: fromZero ? "tozero" : "normal" };
  const [low, high] = range ?? extent([values.filter((value) => value > 0)]);
  const dtick = high / low > 10 && high / low < 300 ? "D2" : undefined; // ticks at 1, 2 and 5
  return { ...logAxis(text), dtick, range: range?.map(Math.log10) };
}

// The figures of the flow and of the diagnostics, which come as data.
function drawDescribed({ case: chosen }) {
  for (const section of ["flow", "diagnostics"]) {
    const figures = chosen.figures?.[section] ?? [];
    keepFigures(
      section,
      figures.map(({ id }) => id),
    );
    for (const { id, title, caption, x, y, lines } of figures) {
      const traces = lines.map((l) => ({
        ...line(l.name, l.x, l.y, l.colour, { dash: l.dashed ? "dash" : "solid" }),
        showlegend: !l.unlisted,
      }));
      figure(section, id, {
        title,
        caption,
        traces,
        legend: lines.some((l) => !l.unlisted),
        x: describedAxis(
          x,
          lines.flatMap((l) => l.x),
        ),
        y: describedAxis(
          y,
          lines.flatMap((l) => l.y),
        ),
      });
    }
  }
}
