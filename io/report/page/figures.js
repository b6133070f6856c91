// Each figure. A view holds the run, the chosen case with its unpacked maps, the field and the time.
"use strict";

// Okabe and Ito's colours, and Moreland's diverging map, which is even in lightness on each side.
const colours = { realization: "#8a94a3", mean: "#000000", prediction: "#d55e00", law: "#0072b2", other: "#009e73" };
const diverging = ["#3b4cc0", "#6282ea", "#8db0fe", "#b8d0f9", "#dddddd", "#f5c4ad", "#f49a7b", "#de604d", "#b40426"].map((c, i) => [i / 8, c]);
const sequence = ["#440154", "#3b528b", "#21918c", "#5ec962", "#c2b800"];

const palette = ["#000000", "#0072b2", "#009e73"];

// A channel's quantities have no units: they are in half-heights and friction velocities.
const unitOf = (run, name) => run.units[name === "magnitude" ? "u" : name].replace(/^1$/, "").replace(/([a-z])(\d)/g, "$1<sup>$2</sup>");
const withUnit = (run, text, name) => (unitOf(run, name) ? `${text} (${unitOf(run, name)})` : text);
const timeText = (run, i) => `${+run.times[i].toPrecision(6)} ${unitOf(run, "time")}`;
const timeAxis = (run) => ({ text: run.flow === "channel" ? "t u<sub>τ</sub> / h" : "t (s)", nticks: 6 });
const logAxis = (text) => ({ text, type: "log", tickformat: "~g", nticks: 7 });
const line = (name, x, y, color, more = {}) => ({ name, x, y, mode: "lines", line: { color, width: 1.6, ...more } });
const symbol = (field) => (field === "magnitude" ? "|U|" : field);
const largest = (rows) => rows.reduce((most, row) => row.reduce((m, x) => Math.max(m, Math.abs(x)), most), 0);
const combine = (a, b, f) => a.map((row, i) => row.map((x, j) => f(x, b[i][j])));

// One kind of map for the chosen field, as [time][y], or undefined if the case has none.
function values({ run, maps, field }, kind) {
  const fields = maps[kind];
  if (field !== "magnitude") return fields?.[run.fields.indexOf(field)];
  return fields?.slice(0, run.components).reduce((sum, next) => combine(sum, next, Math.hypot));
}

// The part of the line that the flow has reached, with a margin.
function yAxis({ run, maps }) {
  const last = maps.mean[0].at(-1);
  const noticeable = 0.002 * largest([last]);
  const moving = run.y.filter((y, j) => Math.abs(last[j] - last.at(y < 0 ? 0 : -1)) > noticeable);
  const reach = Math.min(run.y.at(-1), 1.25 * Math.max(-moving[0], moving.at(-1)) || Infinity);
  return { text: run.flow === "channel" ? "y / h" : "y (m)", range: [-reach, reach] };
}

// A heat map whose colours span [low, high]. They diverge if that is centred on zero.
function heatmap(view, name, rows, [low, high]) {
  return {
    type: "heatmap", name, x: view.run.times, y: view.run.y, z: view.run.y.map((_, j) => Array.from(rows, (row) => row[j])),
    zmin: low, zmax: high, colorscale: low === -high ? diverging : "Viridis",
    colorbar: { title: { text: unitOf(view.run, view.field), side: "top" }, thickness: 12, outlinewidth: 0, xpad: 4 },
  };
}

function drawMaps(view) {
  const { run, field } = view;
  const [realization, mean, prediction] = ["realization", "mean", "prediction"].map((kind) => values(view, kind));
  const name = symbol(field);
  const ofMeans = field === "magnitude" ? " |U| is the magnitude of the mean components, not the mean of |U|." : "";
  const draw = (id, title, caption, ...traces) =>
    figure("maps", id, { title, caption, traces, x: { ...timeAxis(run), range: [0, run.times.at(-1)] }, y: yAxis(view), legend: false });
  const shown = [realization, mean].filter(Boolean).flat();
  const [most, least] = [largest(shown), shown.reduce((low, row) => Math.min(low, ...row), Infinity)];
  const signed = least < -most / 4;
  const limits = signed ? [-most, most] : [least < most / 4 ? 0 : least, most || 1];

  if (realization) draw("realization", `Realization: ${name}`, "The case's first realization.", heatmap(view, name, realization, limits));
  draw("mean", `Ensemble mean: ${name}`, `Over ${run.realizations} realizations.${ofMeans}`, heatmap(view, name, mean, limits));
  if (prediction) {
    const caption = !followsEddies(run) ? `Of the mean.${ofMeans}` : "With the realization's own eddies.";
    draw("prediction", `Prediction: ${name}`, caption, heatmap(view, name, prediction, limits));
  }

  const [base, baseName] = prediction ? [prediction, "prediction"] : [mean, "mean"];
  for (const [kind, rows] of Object.entries({ realization, mean })) {
    if (!rows || rows === base) continue;
    const difference = combine(rows, base, (a, b) => a - b);
    const title = `${kind === "mean" ? "Mean" : "Realization"} − ${baseName}: ${name}`;
    draw(`${kind}-difference`, title, "Each difference has its own colour scale.", heatmap(view, name, difference, [-1, 1].map((sign) => sign * (largest(difference) || 1))));
  }

  if (realization) {
    const eddies = view.case.eddies ?? [];
    const bars = line("eddies", eddies.flatMap(([t]) => [t, t, null]), eddies.flatMap(([, from, to]) => [from, to, null]), signed ? "#000000" : "#ffffff", { width: 0.8 });
    draw("eddies", `Eddies over the realization: ${name}`, `Each bar is an eddy's time and extent: ${eddies.length < view.case.eddyCount ? `an even choice of ${eddies.length} out of` : "all"} ${view.case.eddyCount}.`, heatmap(view, name, realization, limits), bars);
  }
}

const followsEddies = (run) => run.kind === "diffusion" || run.kind === "hybrid";

function drawProfiles(view) {
  const { run, field, time, maps } = view;
  const at = (kind) => values(view, kind)?.[time];
  const [mean, name, when] = [at("mean"), symbol(field), `t = ${timeText(run, time)}`];
  const traces = ["realization", "mean", "prediction"].filter(at).map((kind) => line(kind, run.y, at(kind), colours[kind], { width: kind === "realization" ? 1 : 1.6 }));
  const hasBand = field !== "magnitude" && run.realizations > 1;
  if (hasBand) {
    const rms = at("rms");
    const edge = (text, sign) => line(text, run.y, mean.map((m, j) => m + (sign * rms[j]) / Math.sqrt(run.realizations - 1)), "#0072b2", { width: 0 });
    traces.unshift({ ...edge("mean − standard error", -1), showlegend: false }, { ...edge("± standard error", 1), fill: "tonexty", fillcolor: "rgba(0,114,178,0.3)" });
  }
  const caption = hasBand ? "The band is one standard error of the mean, rms/√(N−1)." : "";
  figure("profiles", "profile", { title: `${name} at ${when}`, caption, traces, x: yAxis(view), y: { text: withUnit(run, name, field) } });

  const alike = run.fields.indexOf(field) >= run.components ? [field] : run.fields.slice(0, run.components);
  const rms = alike.flatMap((f, k) => {
    const [actual, predicted] = ["rms", "predictedRMS"].map((kind) => values({ ...view, field: f }, kind)?.[time]);
    return [line(f, run.y, actual, palette[k]), ...(predicted ? [line(`${f}, predicted`, run.y, predicted, palette[k], { dash: "dash" })] : [])];
  });
  figure("profiles", "rms", { title: `Fluctuations at ${when}`, caption: "The rms about the ensemble mean.", traces: rms, x: yAxis(view), y: { text: withUnit(run, "rms", field), rangemode: "tozero" } });
}

function drawErrors({ run, field, case: chosen }) {
  if (!chosen.errors) return;
  const traces = Object.entries(chosen.errors).map(([kind, errors]) => line(`against the ${kind}`, run.times, errors[field], colours[kind]));
  const caption = field !== "v" && field !== "w" ? "" : "Where the true mean is zero, the error against the mean is relative to ‖u‖.";
  figure("profiles", "error", { title: `The prediction's error in ${symbol(field)}`, caption, traces, x: timeAxis(run), y: { text: "relative L2 error", rangemode: "tozero" } });
}

const labelOf = ({ name, units }) => (units === "1" ? name : `${name} (${units})`);

function drawTraining(run) {
  if (!run.losses) return;
  const loss = { ...line("loss", run.losses.map((_, i) => i + 1), run.losses, colours.mean), mode: "lines+markers", marker: { size: 4 } };
  figure("surrogate", "loss", { title: "Training loss", caption: "The mean over each epoch's steps.", traces: [loss], legend: false, x: { text: "epoch" }, y: logAxis("loss") });

  const judged = run.cases.filter((c) => c.error !== null);
  if (!run.parameters || !judged.length) return;
  const [first, second] = run.parameters;
  const worst = judged.reduce((most, c) => Math.max(most, c.error), 0);
  const traces = [false, true].map((heldOut) => {
    const cases = judged.filter((c) => c.heldOut === heldOut);
    const errors = cases.map((c) => c.error);
    const marker = {
      color: errors, cmin: 0, cmax: worst, colorscale: "Viridis", size: judged.length > 100 ? 7 : 22, symbol: heldOut ? "diamond" : "circle",
      line: { color: "#b3261e", width: heldOut ? 2 : 0 }, showscale: !heldOut, colorbar: { title: { text: "error", side: "top" }, thickness: 12, outlinewidth: 0 },
    };
    const text = errors.map((error) => error.toPrecision(2));
    const [x, y] = [cases.map((c) => +c.values[0]), second ? cases.map((c) => +c.values[1]) : errors];
    return { name: heldOut ? "held out" : "training", x, y, marker, text, textposition: "top center", mode: judged.length > 30 ? "markers" : "markers+text", cliponaxis: false };
  });
  const ys = traces.flatMap((trace) => trace.y).filter(Number.isFinite).sort((a, b) => a - b);
  const margin = (ys.at(-1) - ys[0] || ys[0]) / 6; // room for the labels
  const range = [ys[0] - margin, ys.at(-1) + margin];
  const caption = `Relative L2 error of u at the end. Diamonds are held out.${run.parameters.length > 2 ? " Cases that differ only in other parameters overlap." : ""}`;
  figure("surrogate", "error-map", { title: "Error over the parameters", caption, traces, legend: false, x: { text: labelOf(first) }, y: { text: second ? labelOf(second) : "relative L2 error", range } });
}

function drawScaling(run) {
  if (!run.scaling) return;
  const [heading, ...rows] = run.scaling;
  const points = rows.map((cells) => Object.fromEntries(heading.map((name, i) => [name, cells[i]])));
  for (const stage of ["simulate", "train"].filter((s) => points.some((p) => p.stage === s))) {
    const series = (study, column, name, colour, factor = 1) => {
      const own = points.filter((p) => p.stage === stage && p.study === study);
      return { ...line(name, own.map((p) => +p.ranks), own.map((p) => factor * p[column]), colour), mode: "lines+markers" };
    };
    const x = { text: "ranks", type: "log", tickvals: [...new Set(points.map((p) => +p.ranks))] };
    const efficiencies = [series("strong", "efficiency", "strong", colours.law, 100), series("weak", "efficiency", "weak", colours.prediction, 100)];
    figure("scaling", `${stage}-efficiency`, { title: `Efficiency of ${stage}`, caption: points[0].hardware, traces: efficiencies, x, y: { text: "efficiency (%)", rangemode: "tozero" } });
    for (const study of ["strong", "weak"]) {
      const parts = [["seconds", "whole command", colours.mean], ["compute", "compute", colours.law], ["communication", "communication", colours.prediction], ["io", "I/O", colours.other]];
      figure("scaling", `${stage}-${study}`, { title: `Time of ${stage}, ${study} scaling`, caption: "The parts are means over the ranks.", traces: parts.map((part) => series(study, ...part)), x, y: { text: "time (s)", rangemode: "tozero" } });
    }
  }
}
