// What takes in many cases or many runs: the table of cases, the map of a surrogate's errors, and the comparison.

// A parameter that all cases share has one value.
const valueIn = ({ values }, index) => values[values.length > 1 ? index : 0];
const listedIn = (run) => run.listing.parameters.filter((p) => p.listed);
const sweptIn = (run) => run.listing.parameters.filter((p) => p.swept);

// Adds what the scripts look up often.
function prepare(run) {
  run.drawn = new Map(run.cases.map((entry) => [entry.index, entry]));
  run.heldOut = new Set(run.listing?.heldOut);
  for (const parameter of run.listing?.parameters ?? []) parameter.digits = digitsFor(parameter.values);
}

const settingText = (parameter, value) => `${numberText(value, parameter.digits)} ${parameter.units}`.trim();

function describe(run, index, parameters = listedIn(run)) {
  return parameters.map((p) => `${p.name} = ${settingText(p, valueIn(p, index))}`).join(", ");
}

// The drawn case whose parameters are nearest to some others, by ratio.
function nearestCase(run, wanted) {
  const gap = (a, b) => (a === b ? 0 : Math.abs(a - b) / (Math.abs(a) + Math.abs(b)) || 1);
  const shared = sweptIn(run).filter((p) => wanted.has(p.name));
  const distance = ({ index }) => shared.reduce((sum, p) => sum + gap(valueIn(p, index), wanted.get(p.name)), 0);
  return run.cases.reduce((best, entry) => (distance(entry) < distance(best) ? entry : best));
}

// The table of cases

function stateOf(run, index) {
  if (index in run.listing.reasons) return "invalid";
  return run.drawn.has(index) ? "valid" : "valid, not drawn";
}

// Each column has a heading, what gives its cell for a case, and the digits to show of a number.
function listingColumns(run) {
  const { numbers, reasons, errors } = run.listing;
  const columns = [["case", (i) => i]];
  for (const p of listedIn(run)) columns.push([withUnit(p.name, p.units), (i) => valueIn(p, i), p.digits]);
  columns.push(["state", (i) => stateOf(run, i)]);
  for (const number of numbers ?? []) {
    columns.push([number.text, (i) => number.values[i], 4]);
    if (number.errors?.length) columns.push([`standard error of ${number.text}`, (i) => number.errors[i], 2, "±"]);
  }
  if (errors.length) {
    const role = (i) => (run.heldOut.has(i) ? "held out" : "training");
    columns.push(["to the surrogate", (i) => (i in reasons ? "" : role(i))]);
    columns.push(["its error in u at the end", (i) => errors[i], 3]);
  }
  if (Object.keys(reasons).length) columns.push(["reason", (i) => reasons[i] ?? ""]);
  return columns;
}

// It shows so many cases at a time, and its CSV has all.
function listingSection(run, onChoose) {
  const pageSize = 50;
  const columns = listingColumns(run);
  const all = Array.from({ length: run.listing.count }, (_, i) => i);
  const filters = ["all", ...new Set(all.map((i) => stateOf(run, i)))];
  const [bar, body] = [element("div", { className: "bar" }), element("div")];

  function row(index) {
    const cells = columns.map(([, of, digits]) =>
      typeof of(index) === "string" ? of(index) : numberText(of(index), digits),
    );
    return [...cells, run.drawn.has(index) ? button("show", () => onChoose(run.drawn.get(index))) : ""];
  }

  function show(filter, from) {
    const cases = all.filter((i) => filter === 0 || stateOf(run, i) === filters[filter]);
    const shown = cases.slice(from, from + pageSize);
    body.replaceChildren(grid([[...columns.map(([heading, , , short]) => short ?? heading), ""], ...shown.map(row)]));
    bar.replaceChildren();
    if (filters.length > 2) bar.append(menu("filter", "list", filters, filter, (chosen) => show(chosen, 0)));
    if (all.length > pageSize) bar.append(`Rows ${from + 1} to ${from + shown.length} of ${cases.length}`);
    if (from > 0) bar.append(button("previous", () => show(filter, from - pageSize)));
    if (from + pageSize < cases.length) bar.append(button("next", () => show(filter, from + pageSize)));
  }

  function save() {
    const rows = [columns.map(([heading]) => heading), ...all.map((i) => columns.map(([, of]) => of(i)))];
    saveTable({ id: "cases", title: "Cases", rows }, { run: run.name });
  }

  show(0, 0);
  const hasErrors = run.listing.numbers?.some((number) => number.errors?.length);
  const caption = [
    hasErrors ? "± is one standard error." : "",
    filters.includes("valid, not drawn") ? "eddyline report DIR --case N draws the valid case N." : "",
  ];
  return element("section", {}, element("h2", {}, "Cases"), tableFigure("cases", caption.join(" "), save, bar, body));
}

// A surrogate's errors

function errorMap(run) {
  const mostPoints = 5000;
  const [first, second, third] = sweptIn(run);
  const { errors } = run.listing;
  const judged = [...errors.keys()].filter((i) => errors[i] !== null);
  if (!first || !judged.length) return [];
  const golden = 0.6180339887; // a regular stride might meet only one value of a parameter
  const shown = judged.filter((_, k) => (k * golden) % 1 < mostPoints / judged.length);
  const lines = [false, true].map((heldOut) => {
    const cases = shown.filter((i) => run.heldOut.has(i) === heldOut);
    const values = cases.map((i) => errors[i]);
    const outline = { color: "#b3261e", width: heldOut ? 2 : 0 };
    return {
      name: heldOut ? "held out" : "training",
      x: cases.map((i) => valueIn(first, i)),
      y: second ? cases.map((i) => valueIn(second, i)) : values,
      values,
      labels: shown.length > 30 ? undefined : values.map((error) => error.toPrecision(2)),
      markers: true,
      marker: { size: shown.length > 100 ? 7 : 20, symbol: heldOut ? "diamond" : "circle", line: outline },
      unlisted: true,
    };
  });
  const [low, high] = extent(lines.map((line) => line.y.filter(Number.isFinite)));
  const margin = (high - low || low) / 6; // room for the labels
  const caption = [
    "The error of u at the end. Diamonds are held out.",
    third ? " Cases that differ only in other parameters overlap." : "",
    shown.length < judged.length ? ` These are ${shown.length} of the ${judged.length} cases.` : "",
  ];
  const figure = { id: "error-map", title: "Error over the parameters", caption: caption.join(""), lines };
  figure.x = { text: withUnit(first.name, first.units) };
  figure.y = { text: second ? withUnit(second.name, second.units) : "error", range: [low - margin, high + margin] };
  return [{ ...figure, valueText: "relative L2 error in u", valueLimits: [0, extent([errors])[1]] }];
}

function runSections(run) {
  return (run.sections ?? []).map((section) => {
    const figures = [...(section.figures ?? []), ...(section.id === "training" ? errorMap(run) : [])];
    return withOrigin({ ...section, figures }, { run: run.name });
  });
}

// The comparison

// Published data and laws that belong with a figure's first line, and not with another of its own.
function referencesOf({ lines: [first, ...rest] }) {
  const isReference = (line) => line.dashed || (line.markers && !first.markers);
  const othersColours = rest.filter((line) => !isReference(line)).map((line) => line.colour);
  return rest.filter((line) => isReference(line) && !othersColours.includes(line.colour));
}

// The first line of a figure, from every run that has it on the same axes. Each run has its own colour.
function overlay(figure, figuresByRun) {
  const likeness = ({ id, x, y, origin }) => JSON.stringify([id, x.text, y.text, origin.timeLabel]);
  const alike = figuresByRun.map((figures) => figures.find((other) => likeness(other) === likeness(figure)));
  const lines = alike.flatMap((other, k) => {
    if (!other?.lines?.length || other.valueText) return [];
    const isOtherTime = other.origin.time !== figure.origin.time;
    const name =
      other.lines[0].name + (isOtherTime ? `, ${other.origin.symbol} = ${numberText(other.origin.time, 4)}` : "");
    return [{ ...other.lines[0], name, origin: other.origin, colour: palette[k % palette.length], unlisted: false }];
  });
  if (lines.length < 2) return [];
  const references = referencesOf(figure).map((line) => ({ ...line, colour: colours.realization }));
  const ranges = alike.map((other) => other?.x.range).filter(Boolean);
  return {
    ...figure,
    id: `compared-${figure.id}`,
    x: { ...figure.x, range: ranges.length ? extent(ranges) : undefined },
    lines: [...lines, ...references],
  };
}

// The cases that are overlaid, with their single numbers.
function comparedCases(views) {
  const rows = new Map();
  const set = (name, k, text) => rows.set(name, (rows.get(name) ?? views.map(() => "")).with(k, text));
  for (const [k, { run, entry }] of views.entries()) {
    set("case", k, String(entry.index));
    for (const p of listedIn(run)) set(withUnit(p.name, p.units), k, numberText(valueIn(p, entry.index), p.digits));
  }
  for (const [k, { run, entry }] of views.entries()) {
    for (const { text, values, errors } of run.listing.numbers ?? []) {
      const error = numberText(errors?.[entry.index], 2);
      set(text, k, numberText(values[entry.index], 4) + (error && ` ± ${error}`));
    }
  }
  return {
    id: "compared-cases",
    title: "The cases that are overlaid",
    caption: "Each run gives its drawn case that is nearest to the chosen one. ± is one standard error.",
    rows: [["quantity", ...views.map(({ run }) => run.name)], ...[...rows].map(([name, cells]) => [name, ...cells])],
  };
}

// It takes a view of each run, or undefined for one that has no case, and the index of the chosen run.
function comparisonSection({ runs, comparison }, views, chosen) {
  const figuresByRun = runs.map((run, k) => {
    const sections = [...(views[k] ? lineSections(views[k]) : []), ...runSections(run)];
    return sections.flatMap((section) => section.figures);
  });
  const withCases = views.filter(Boolean);
  return {
    id: "comparison",
    title: "Runs compared",
    tables: [...(comparison ?? []), ...(withCases.length > 1 ? [comparedCases(withCases)] : [])],
    figures: figuresByRun[chosen].flatMap((figure) => overlay(figure, figuresByRun)),
  };
}
