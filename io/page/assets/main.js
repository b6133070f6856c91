// What is chosen, and what each control redraws.

const report = JSON.parse(byId("report").textContent);
document.querySelectorAll("script.cases").forEach((element, i) => {
  report.runs[i].cases = JSON.parse(element.textContent);
});
const view = {};

// The reverse of NewMap in map.go. It gives [time][y].
async function unpack({ offset, unit, packed }, points) {
  const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
  const planes = new Uint8Array(
    await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
  );
  const missing = -32768;
  const n = planes.length / 2;
  const flat = new Float64Array(n);
  for (let i = 0, count = 0; i < n; i++) {
    count = ((count + planes[i] + 256 * planes[n + i]) << 16) >> 16; // wraps as an int16 does
    flat[i] = count === missing ? NaN : offset + count * unit;
  }
  return Array.from({ length: n / points }, (_, row) => flat.subarray(row * points, (row + 1) * points));
}

function redraw(...drawings) {
  if (view.maps) {
    for (const draw of drawings) draw(view);
  }
  drawWaiting();
}

async function chooseCase(chosen) {
  view.wanted = chosen;
  const unpacked = async ([kind, fields]) => [
    kind,
    await Promise.all(fields.map((map) => unpack(map, view.run.y.length))),
  ];
  const maps = Object.fromEntries(await Promise.all(Object.entries(chosen.maps).map(unpacked)));
  if (view.wanted !== chosen) return; // the slider has moved on
  Object.assign(view, { case: chosen, maps });
  const role = chosen.heldOut ? "held out of training" : "a training case";
  Object.assign(byId("role"), { textContent: view.run.kind ? role : "", className: chosen.heldOut ? "held" : "" });
  redraw(drawMaps, drawProfiles, drawErrors, drawDescribed);
}

// A slider for each parameter if the cases shown fill a grid, and otherwise a menu of them.
function caseControls(run, shown, first) {
  const parameters = run.parameters ?? [];
  const order = (a, b) => (a === "+Inf") - (b === "+Inf") || a - b;
  const levels = parameters.map((_, k) => [...new Set(shown.map((c) => c.values[k]))].sort(order));
  if (levels.reduce((count, values) => count * values.length, 1) !== shown.length) {
    const describe = (c) =>
      `${c.index}: ${parameters.map((p, k) => `${p.name} ${+(+c.values[k]).toPrecision(4) || c.values[k]}`).join(", ")}${c.heldOut ? " (held out)" : ""}`;
    return [menu("case", "case", shown.map(describe), shown.indexOf(first), (i) => chooseCase(shown[i]))];
  }
  const wanted = [...(first.values ?? [])];
  return parameters.map((p, k) =>
    slider(
      `parameter-${p.name}`,
      p.name,
      levels[k].map((value) => (p.units === "1" ? value : `${value} ${p.units}`)),
      levels[k].indexOf(wanted[k]),
      (i) => {
        wanted[k] = levels[k][i];
        chooseCase(shown.find((c) => c.values.every((value, n) => value === wanted[n])));
      },
    ),
  );
}

async function chooseRun(index) {
  const run = report.runs[index];
  Object.assign(view, { run, maps: null, wanted: null, field: "u", time: run.times?.length - 1 });
  for (const section of document.querySelectorAll(".figures")) keepFigures(section.id, []);
  byId("notes").replaceChildren(...(run.notes ?? []).map((text) => element("p", {}, text)));
  byId("results").replaceChildren(...(run.tables ?? []).map(table));
  byId("provenance").replaceChildren(table(run.versions), element("pre", {}, run.settings));
  byId("controls").replaceChildren(
    ...(report.runs.length > 1
      ? [
          menu(
            "run",
            "run",
            report.runs.map((r) => r.name),
            index,
            chooseRun,
          ),
        ]
      : []),
  );
  drawTraining(run);
  drawScaling(run);

  const shown = run.cases.filter((c) => c.maps);
  if (!shown.length) return;
  const [first, fields] = [shown.find((c) => c.heldOut) ?? shown[0], [...run.fields, "magnitude"]];
  const chooseField = (i) => {
    view.field = fields[i];
    redraw(drawMaps, drawProfiles, drawErrors);
  };
  const chooseTime = (i) => {
    view.time = i;
    redraw(drawProfiles);
  };
  byId("controls").append(
    menu("field", "field", fields.map(symbol), 0, chooseField),
    ...caseControls(run, shown, first),
    slider(
      "time",
      "profiles at",
      run.times.map((_, i) => timeText(run, i)),
      view.time,
      chooseTime,
    ),
    element("span", { id: "role" }),
  );
  await chooseCase(first);
}

byId("comparison").append(...(report.comparison ?? []).map(table));
chooseRun(0);
