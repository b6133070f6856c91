// The sections of one case. A view holds a run, one of its cases with unpacked maps, a field and the index of a time.

// Okabe and Ito's colours, and a grey.
const colours = { realization: "#8a94a3", mean: "#000000", prediction: "#d55e00" };
const palette = ["#000000", "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9"];

// The reverse of pack in map.go. It gives [time][y].
async function unpack({ offset, unit, scales, packed }, points) {
  const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const missing = -32768;
  const n = planes.length / 2;
  const flat = new Float64Array(n);
  for (let i = 0, count = 0; i < n; i++) {
    count = ((count + planes[i] + 256 * planes[n + i]) << 16) >> 16; // wraps as an int16 does
    flat[i] = count === missing ? NaN : (offset + count * unit) * (scales?.[Math.floor(i / points)] ?? 1);
  }
  return Array.from({ length: n / points }, (_, row) => flat.subarray(row * points, (row + 1) * points));
}

// Returns the rows of each of a case's maps, by the packed map.
async function unpackCase(run, entry) {
  const ofProfiles = entry.sections.flatMap(({ profiles = [] }) => profiles.flatMap((p) => [p.values, p.errors]));
  const maps = [...Object.values(entry.maps).flat(), ...ofProfiles].filter(Boolean);
  return new Map(await Promise.all(maps.map(async (map) => [map, await unpack(map, run.y.length)])));
}

const symbol = (field) => (field === "magnitude" ? "|U|" : field);
const unitOf = ({ run, field }) => run.units[field === "magnitude" ? "u" : field];
const timeText = (run, i) => `${numberText(run.times[i], 4)} ${run.timeUnits}`.trim();
const titleAt = (title, { run, time }) => `${title} at ${run.labels.symbol} = ${timeText(run, time)}`;
const combine = (a, b, f) => a.map((row, i) => row.map((x, j) => f(x, b[i][j])));
const largest = (rows) => Math.max(...extent(rows).map(Math.abs));
const yAxis = ({ run, entry }) => ({ text: run.labels.y, range: [-entry.reach, entry.reach] });

const caseOrigin = ({ run, entry }) => ({ run: run.name, index: entry.index, parameters: describe(run, entry.index) });
const fieldOrigin = (view) => ({ ...caseOrigin(view), field: view.field });
const timeOrigin = ({ run, time }) => ({
  time: run.times[time],
  timeLabel: run.labels.time,
  symbol: run.labels.symbol,
});

// One kind of map for the chosen field, as [time][y], or undefined if the case has none.
function values({ run, entry, unpacked, field }, kind) {
  const fields = entry.maps[kind]?.map((map) => unpacked.get(map));
  if (field !== "magnitude") return fields?.[run.fields.indexOf(field)];
  return fields?.slice(0, run.components).reduce((sum, next) => combine(sum, next, (a, b) => Math.sqrt(a * a + b * b)));
}

function mapFigure(view, id, name, caption, rows, limits) {
  const { run } = view;
  const quantity = `${name} of ${symbol(view.field)}`;
  return {
    id,
    title: quantity[0].toUpperCase() + quantity.slice(1),
    caption,
    origin: fieldOrigin(view),
    x: { text: run.labels.time, range: [0, run.times.at(-1)] },
    y: yAxis(view),
    map: { name, text: withUnit(quantity, unitOf(view)), x: run.times, y: run.y, rows, limits },
    lines: [],
  };
}

// The limits of a colour scale that some maps share.
function colourLimits(...maps) {
  const rows = maps.filter(Boolean).flat();
  const [least] = extent(rows);
  const most = largest(rows);
  if (least < -most / 4) return [-most, most];
  return [least < most / 4 ? 0 : least, most || 1];
}

function differenceFigures(view, maps) {
  const base = maps.prediction ? "prediction" : "mean";
  return ["realization", "mean"]
    .filter((kind) => maps[kind] && kind !== base)
    .map((kind) => {
      const rows = combine(maps[kind], maps[base], (a, b) => a - b);
      const most = largest(rows) || 1;
      const caption = "Each difference has its own colour scale.";
      return mapFigure(view, `${kind}-difference`, `${kind} − ${base}`, caption, rows, [-most, most]);
    });
}

function eddiesFigure(view, realization, limits) {
  const { eddies = [], eddyCount, logIsCut } = view.entry;
  const which = eddies.length < eddyCount ? `an even choice of ${eddies.length} out of` : "all";
  const caption = `Each bar is an eddy's time and its two ends: ${which} ${logIsCut ? "the first " : ""}${eddyCount}.`;
  const figure = mapFigure(view, "eddies", "realization", caption, realization, limits);
  const x = eddies.flatMap(([t]) => [t, t, null]);
  const y = eddies.flatMap(([, from, to]) => [from, to, null]);
  const colour = limits[0] === -limits[1] ? "#000000" : "#ffffff";
  const bars = { name: "end of an eddy", x, y, colour, width: 0.8, unlisted: true };
  return { ...figure, title: `Eddies over the realization of ${symbol(view.field)}`, lines: [bars] };
}

function mapFigures(view) {
  const { run } = view;
  const maps = Object.fromEntries(Object.keys(colours).map((kind) => [kind, values(view, kind)]));
  const limits = colourLimits(maps.realization, maps.mean);
  const ofMeans =
    view.field === "magnitude" ? " |U| is the magnitude of the mean components, not the mean of |U|." : "";
  const captions = {
    realization: "The case's first realization.",
    mean: `The mean over ${run.realizations} realizations.${ofMeans}`,
    prediction: run.prediction,
  };
  const kinds = Object.keys(maps).filter((kind) => maps[kind]);
  return [
    ...kinds.map((kind) => mapFigure(view, kind, kind, captions[kind], maps[kind], limits)),
    ...differenceFigures(view, maps),
    ...(maps.realization ? [eddiesFigure(view, maps.realization, limits)] : []),
  ];
}

function profileFigure(view) {
  const { run, field, time } = view;
  const at = (kind) => values(view, kind)?.[time];
  const lines = ["mean", "realization", "prediction"].filter(at).map((kind) => ({
    name: kind,
    x: run.y,
    y: at(kind),
    colour: colours[kind],
    width: kind === "realization" ? 1 : 1.6,
  }));
  if (field !== "magnitude" && run.realizations > 1) {
    lines[0].errors = at("rms").map((rms) => rms / Math.sqrt(run.realizations - 1));
  }
  return {
    id: "profile",
    title: titleAt(symbol(field), view),
    caption: "",
    origin: { ...fieldOrigin(view), ...timeOrigin(view) },
    x: yAxis(view),
    y: { text: withUnit(symbol(field), unitOf(view)) },
    lines,
  };
}

// It has all the velocities, from the chosen one on, or else the chosen scalar.
function rmsFigure(view) {
  const { run, field, time } = view;
  const isScalar = run.fields.indexOf(field) >= run.components;
  const alike = isScalar ? [field] : run.fields.slice(0, run.components);
  const lines = alike
    .toSorted((a, b) => (b === field) - (a === field))
    .flatMap((name) => {
      const [actual, predicted] = ["rms", "predictedRMS"].map((kind) => values({ ...view, field: name }, kind)?.[time]);
      const line = { name, x: run.y, y: actual, colour: palette[alike.indexOf(name)] };
      return predicted ? [line, { ...line, name: `${name}, predicted`, y: predicted, dashed: true }] : [line];
    });
  return {
    id: "rms",
    title: titleAt("Fluctuations", view),
    caption: "The rms about the ensemble mean.",
    origin: { ...fieldOrigin(view), ...timeOrigin(view) },
    x: yAxis(view),
    y: { text: withUnit(isScalar ? `rms of ${field}` : "rms", unitOf(view)), fromZero: true },
    lines,
  };
}

// A page.Profile at the chosen time.
function figureAtTime(view, profile) {
  const at = (map) => view.unpacked.get(map)?.[view.time];
  return {
    ...profile,
    title: titleAt(profile.title, view),
    origin: { ...caseOrigin(view), ...timeOrigin(view) },
    lines: [{ ...profile.lines[0], x: view.run.y, y: at(profile.values), errors: at(profile.errors) }],
  };
}

// Gives the figures of a section that Go has described their origin.
function withOrigin(section, origin) {
  return {
    ...section,
    figures: (section.figures ?? []).map((figure) => ({ ...figure, lines: figure.lines ?? [], origin })),
  };
}

// All sections but the maps.
function lineSections(view) {
  const error = view.entry.errors?.[view.field];
  const figures = [profileFigure(view), rmsFigure(view), ...(error ? [{ ...error, origin: fieldOrigin(view) }] : [])];
  const described = view.entry.sections.map((section) => {
    const shown = withOrigin(section, caseOrigin(view));
    shown.figures.unshift(...(section.profiles ?? []).map((profile) => figureAtTime(view, profile)));
    return shown;
  });
  return [{ id: "profiles", title: "Profiles", figures }, ...described];
}

function caseSections(view) {
  return [{ id: "maps", title: "Space and time", figures: mapFigures(view) }, ...lineSections(view)];
}
