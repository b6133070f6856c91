// Figures with their downloads, tables and controls. Text only ever enters the page as text.

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const byId = (id) => document.getElementById(id);

function table([heading, ...rows]) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, line("th", heading), ...rows.map((cells) => line("td", cells)));
}

function menu(id, name, choices, chosen, onChange) {
  const options = choices.map((text, i) => element("option", { value: i, selected: i === chosen }, text));
  return element(
    "label",
    {},
    name,
    element("select", { id, onchange: (event) => onChange(+event.target.value) }, ...options),
  );
}

function slider(id, name, texts, chosen, onChange) {
  const shown = element("output", {}, texts[chosen]);
  const oninput = (event) => {
    shown.textContent = texts[event.target.value];
    onChange(+event.target.value);
  };
  return element(
    "label",
    {},
    name,
    element("input", { id, type: "range", min: 0, max: texts.length - 1, value: chosen, oninput }),
    shown,
  );
}

// A figure's numbers: a row for each point of each series.
function figureCSV(plot) {
  const quoted = (text) => `"${text.replace(/<[^>]*>/g, "").replaceAll('"', '""')}"`;
  const number = (x) => (Number.isFinite(x) ? +x.toPrecision(7) : "");
  const axes = [plot.layout.xaxis, plot.layout.yaxis].map((axis) => quoted(axis.title.text));
  const rows = [`series,${axes},value`];
  for (const { name, x, y, z, marker } of plot.data) {
    const series = quoted(name);
    const addRow = (...numbers) => rows.push([series, ...numbers.map(number)]);
    if (z) {
      for (const [j, row] of z.entries()) {
        for (const [i, value] of row.entries()) addRow(x[i], y[j], value);
      }
      continue;
    }
    const values = Array.isArray(marker?.color) ? marker.color : [];
    for (const i of x.keys()) {
      if (x[i] !== null) addRow(x[i], y[i], values[i]);
    }
  }
  return `${rows.join("\n")}\n`;
}

function newFigure(section, id) {
  const plot = element("div", { id, className: "plot" });
  const saveSVG = () => Plotly.downloadImage(plot, { format: "svg", filename: id, width: 560, height: 400 });
  const saveCSV = () => {
    const href = URL.createObjectURL(new Blob([figureCSV(plot)], { type: "text/csv" }));
    element("a", { href, download: `${id}.csv` }).click();
  };
  const buttons = [element("button", { onclick: saveSVG }, "SVG"), element("button", { onclick: saveCSV }, "CSV")];
  byId(section).append(element("figure", {}, plot, element("figcaption", {}, element("span"), ...buttons)));
  return plot;
}

// Figures are drawn once they come near the screen, so that the page opens and responds quickly.
const visible = new Set();
const waiting = new Map();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) visible.add(target);
      else visible.delete(target);
    }
    drawWaiting();
  },
  { rootMargin: "200px" },
);

function drawWaiting(all = false) {
  for (const [plot, draw] of waiting) {
    if (all || visible.has(plot)) {
      waiting.delete(plot);
      draw();
    }
  }
}
addEventListener("beforeprint", () => drawWaiting(true));

function figure(section, id, { title, caption = "", x, y, traces, legend = true }) {
  const plot = byId(id) ?? newFigure(section, id);
  plot.nextSibling.firstChild.textContent = caption;
  const axis = ({ text, ...rest }) => ({
    title: { text, standoff: 6 },
    showline: true,
    mirror: true,
    ticks: "outside",
    zeroline: false,
    gridcolor: "#edf0f4",
    linecolor: "#4a5568",
    exponentformat: "power",
    automargin: true,
    ...rest,
  });
  const layout = {
    title: { text: title, font: { size: 14 }, x: 0.5, y: 0.97 },
    xaxis: axis(x),
    yaxis: axis(y),
    showlegend: legend,
    legend: {
      orientation: "h",
      x: 0,
      y: 1,
      yanchor: "bottom",
      bgcolor: "rgba(0,0,0,0)",
      traceorder: "normal",
      font: { size: 11 },
    },
    margin: { l: 56, r: 14, t: legend ? 68 : 34, b: 44 },
    font: { family: "Helvetica, Arial, sans-serif", size: 12 },
  };
  waiting.set(plot, () => Plotly.react(plot, traces, layout, { displayModeBar: false, responsive: true }));
  watcher.observe(plot);
}

// Removes all figures of a section but those with some ids.
function keepFigures(section, ids) {
  for (const plot of byId(section).querySelectorAll(".plot")) {
    if (ids.includes(plot.id)) continue;
    waiting.delete(plot);
    Plotly.purge(plot);
    plot.parentElement.remove();
  }
}
