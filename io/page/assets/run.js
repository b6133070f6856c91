// The figures of a whole run: its training and its scaling.

const labelOf = ({ name, units }) => (units === "1" ? name : `${name} (${units})`);

function drawTraining(run) {
  if (!run.losses) return;
  const loss = {
    ...line(
      "loss",
      run.losses.map((_, i) => i + 1),
      run.losses,
      colours.mean,
    ),
    mode: "lines+markers",
    marker: { size: 4 },
  };
  figure("surrogate", "loss", {
    title: "Training loss",
    caption: "The mean over each epoch's steps.",
    traces: [loss],
    legend: false,
    x: { text: "epoch" },
    y: logAxis("loss"),
  });

  const judged = run.cases.filter((c) => c.error !== null);
  if (!run.parameters || !judged.length) return;
  const [first, second] = run.parameters;
  const worst = judged.reduce((most, c) => Math.max(most, c.error), 0);
  const traces = [false, true].map((heldOut) => {
    const cases = judged.filter((c) => c.heldOut === heldOut);
    const errors = cases.map((c) => c.error);
    const marker = {
      color: errors,
      cmin: 0,
      cmax: worst,
      colorscale: "Viridis",
      size: judged.length > 100 ? 7 : 22,
      symbol: heldOut ? "diamond" : "circle",
      line: { color: "#b3261e", width: heldOut ? 2 : 0 },
      showscale: !heldOut,
      colorbar: { title: { text: "error", side: "top" }, thickness: 12, outlinewidth: 0 },
    };
    const text = errors.map((error) => error.toPrecision(2));
    const [x, y] = [cases.map((c) => +c.values[0]), second ? cases.map((c) => +c.values[1]) : errors];
    return {
      name: heldOut ? "held out" : "training",
      x,
      y,
      marker,
      text,
      textposition: "top center",
      mode: judged.length > 30 ? "markers" : "markers+text",
      cliponaxis: false,
    };
  });
  const ys = traces
    .flatMap((trace) => trace.y)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const margin = (ys.at(-1) - ys[0] || ys[0]) / 6; // room for the labels
  const range = [ys[0] - margin, ys.at(-1) + margin];
  const caption = `Relative L2 error of u at the end. Diamonds are held out.${run.parameters.length > 2 ? " Cases that differ only in other parameters overlap." : ""}`;
  figure("surrogate", "error-map", {
    title: "Error over the parameters",
    caption,
    traces,
    legend: false,
    x: { text: labelOf(first) },
    y: { text: second ? labelOf(second) : "relative L2 error", range },
  });
}

function drawScaling(run) {
  if (!run.scaling) return;
  const [heading, ...rows] = run.scaling;
  const points = rows.map((cells) => Object.fromEntries(heading.map((name, i) => [name, cells[i]])));
  for (const stage of ["simulate", "train"].filter((s) => points.some((p) => p.stage === s))) {
    const series = (study, column, name, colour, factor = 1) => {
      const own = points.filter((p) => p.stage === stage && p.study === study);
      return {
        ...line(
          name,
          own.map((p) => +p.ranks),
          own.map((p) => factor * p[column]),
          colour,
        ),
        mode: "lines+markers",
      };
    };
    const x = { text: "ranks", type: "log", tickvals: [...new Set(points.map((p) => +p.ranks))] };
    const efficiencies = [
      series("strong", "efficiency", "strong", colours.law, 100),
      series("weak", "efficiency", "weak", colours.prediction, 100),
    ];
    figure("scaling", `${stage}-efficiency`, {
      title: `Efficiency of ${stage}`,
      caption: points[0].hardware,
      traces: efficiencies,
      x,
      y: { text: "efficiency (%)", rangemode: "tozero" },
    });
    for (const study of ["strong", "weak"]) {
      const parts = [
        ["seconds", "whole command", colours.mean],
        ["compute", "compute", colours.law],
        ["communication", "communication", colours.prediction],
        ["io", "I/O", colours.other],
      ];
      figure("scaling", `${stage}-${study}`, {
        title: `Time of ${stage}, ${study} scaling`,
        caption: "The parts are means over the ranks.",
        traces: parts.map((part) => series(study, ...part)),
        x,
        y: { text: "time (s)", rangemode: "tozero" },
      });
    }
  }
}
