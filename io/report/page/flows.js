// The figures that belong to one kind of flow, and those of the diagnostics.
"use strict";

function drawFlow(view) {
  ({ jet: drawJet, "mixing-layer": drawMixingLayer, channel: drawChannel })[view.run.flow]?.(view);
  if (view.case.curves?.dissipation_time_mean) drawDiagnostics(view);
}

// The mean u at y = 0, and half the width of the part that is above half of it.
function jetScales(run, u) {
  const centre = (u[Math.floor((u.length - 1) / 2)] + u[Math.ceil((u.length - 1) / 2)]) / 2;
  let width = 0;
  for (let j = 1; j < u.length; j++) {
    const [low, high] = [Math.min(u[j - 1], u[j]), Math.max(u[j - 1], u[j])];
    width += (run.y[j] - run.y[j - 1]) * (low >= centre / 2 ? 1 : high > centre / 2 ? (high - centre / 2) / (high - low) : 0);
  }
  return { centre, halfWidth: width / 2 };
}

function drawJet(view) {
  const { run, maps } = view;
  const scales = maps.mean[0].map((u) => jetScales(run, u));
  const [times, late] = [run.times.slice(1), run.times.filter((t) => t >= run.times.at(-1) / 5)];
  for (const [key, title, text, power] of [["halfWidth", "Half-width", "b (m)", 0.5], ["centre", "Centre velocity", "u<sub>c</sub> (m/s)", -0.5]]) {
    const traces = [line("ensemble mean", times, scales.slice(1).map((s) => s[key]), colours.mean)];
    if (maps.prediction && !followsEddies(run)) traces.push(line("prediction", times, maps.prediction[0].slice(1).map((u) => jetScales(run, u)[key]), colours.prediction));
    traces.push(line(`t<sup>${power > 0 ? "" : "−"}1/2</sup>`, late, late.map((t) => scales.at(-1)[key] * (t / times.at(-1)) ** power), colours.law, { dash: "dash" }));
    figure("flow", key, { title, caption: "The law of a turbulent plane jet, drawn through the last point.", traces, x: { ...logAxis("t (s)"), dtick: "D2" }, y: logAxis(text) });
  }
  const picks = [...new Set([0.2, 0.4, 0.6, 0.8, 1].map((f) => Math.round(f * times.length)))];
  const traces = picks.map((i, k) =>
    line(`${+run.times[i].toPrecision(3)} s`, run.y.map((y) => y / scales[i].halfWidth), maps.mean[0][i].map((u) => u / scales[i].centre), sequence[k]),
  );
  figure("flow", "collapse", { title: "Collapse of the mean profiles", caption: "b is where the mean falls to half its centre value.", traces, x: { text: "y / b", range: [-3, 3] }, y: { text: "u / u<sub>c</sub>" } });
}

function drawMixingLayer({ run, case: chosen }) {
  const [theta, end] = [chosen.curves.momentum_thickness, run.times.at(-1)];
  const law = line("slope 0.014 U", [end / 2, end], [theta.at(-1) - 0.007 * chosen.velocity * end, theta.at(-1)], colours.law, { dash: "dash" });
  const caption = "The slope is that of the DNS by Rogers and Moser (1994), drawn through the last point.";
  figure("flow", "thickness", { title: "Momentum thickness", caption, traces: [line("ensemble mean", run.times, theta, colours.mean), law], x: timeAxis(run), y: { text: "θ (m)", rangemode: "tozero" } });
}

function drawChannel({ run, case: chosen }) {
  const { dns } = run;
  const { curves, viscosity } = chosen;
  const caption = "Dashed: DNS at a friction Reynolds number of 587, by Moser, Kim and Mansour, Phys. Fluids 11, 943 (1999).";
  const half = Math.ceil(run.y.length / 2);
  const lower = (profile) => profile.slice(1, half); // from the lower wall to the centre
  const distance = lower(run.y).map((y) => y + 1);
  const both = (name, ours, theirs, colour, [scale, dnsScale] = [1 / viscosity, 587.19]) => [
    line(name, distance.map((y) => y * scale), ours, colour),
    { ...line(`${name}, DNS`, dns.y.slice(1).map((y) => y * dnsScale), theirs.slice(1), colour, { dash: "dash" }), showlegend: false },
  ];
  const x = { ...logAxis("y<sup>+</sup>"), range: [0, Math.log10(Math.max(1 / viscosity, 587.19))] };
  figure("flow", "wall-law", { title: "Mean velocity in wall units", caption, x, y: { text: "u<sup>+</sup>" }, traces: both("time mean", lower(curves.u_time_mean), dns.u, colours.mean) });

  const rms = run.fields.slice(0, run.components).flatMap((f, i) => both(f, lower(curves[`${f}_time_rms`]), dns[f + f].map(Math.sqrt), palette[i]));
  const alike = run.components > 2 ? " ODT treats v and w alike." : "";
  figure("flow", "wall-rms", { title: "Fluctuations in wall units", caption: caption + alike, x, y: { text: "rms / u<sub>τ</sub>" }, traces: rms });

  if (!curves.u_flux_time_mean) return;
  const u = curves.u_time_mean;
  const viscous = distance.map((_, j) => (viscosity * (u[j + 2] - u[j])) / (run.y[j + 2] - run.y[j]));
  const byEddies = lower(curves.u_flux_time_mean).map((flux) => -flux);
  const traces = [
    ...both("by eddies", byEddies, dns.uv.map((uv) => -uv), colours.law, [1, 1]),
    line("viscous", distance, viscous, colours.other),
    line("total", distance, viscous.map((stress, j) => stress + byEddies[j]), colours.mean),
  ];
  figure("flow", "stress", { title: "Shear stress", caption: `${caption} The total should be 1 − y/h.`, x: { text: "distance from the wall / h" }, y: { text: "stress / wall stress" }, traces });
}

function drawDiagnostics(view) {
  const { run } = view;
  const { curves } = view.case;
  const caption = "Averaged over the time after the spin-up.";
  const alongY = (name, title, text, more = {}) =>
    figure("diagnostics", name, { title, caption, traces: [line(name, run.y, curves[name], colours.mean)], legend: false, x: yAxis(view), y: { ...more, text: withUnit(run, text, name) } });
  alongY("u_flux_time_mean", "Flux of u by eddies", "flux");
  alongY("dissipation_time_mean", "Dissipation", "ε", run.flow === "channel" ? logAxis() : {});
  for (const scalar of run.fields.slice(run.components)) {
    alongY(`${scalar}_flux_time_mean`, `Flux of ${scalar} by eddies`, "flux");
    alongY(`${scalar}_dissipation_time_mean`, `Dissipation of ${scalar}`, "χ");
  }
  const counted = "Eddies a realization, after the spin-up.";
  const seen = (_, i) => curves.eddies_by_size[i] > 0;
  const sizes = line("eddies", run.sizes.filter(seen), curves.eddies_by_size.filter(seen), colours.mean);
  figure("diagnostics", "sizes", { title: "Eddies by size", caption: counted, traces: [sizes], legend: false, x: { ...logAxis("size (nodes)"), dtick: "D2" }, y: logAxis("eddies") });
  const places = line("eddies", run.y, curves.eddies_by_place, colours.mean, { width: 1 });
  figure("diagnostics", "places", { title: "Eddies by their middle node", caption: counted, traces: [places], legend: false, x: yAxis(view), y: { text: "eddies" } });
}
