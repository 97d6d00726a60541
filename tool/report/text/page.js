// The tables of configurations. Data only ever becomes text nodes.
"use strict";

const ROWS_AT_FIRST = 15;
const COMPARISONS = {
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "!=": (a, b) => a !== b,
  "=": (a, b) => a === b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
};

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

// A word such as "time<2" compares a column; any other must be in some cell.
function toTest(word, keys) {
  const [, key, operator, wanted] = word.match(/^(.+?)(<=|>=|!=|=|<|>)(.+)$/) ?? [];
  const column = keys.indexOf(key);
  if (column < 0)
    return (row) => row.some((cell) => String(cell ?? "").toLowerCase().includes(word.toLowerCase()));
  const holds = COMPARISONS[operator];
  return ({ [column]: cell }) =>
    cell !== null && (typeof cell === "number" ? holds(cell, Number(wanted)) : holds(String(cell), wanted));
}

function buildTable(card) {
  const data = JSON.parse(card.querySelector("script").textContent);
  const count = data.names.length;
  const keys = [...data.names, "time", "speed", "status", "message"];
  const rows = data.rows.map((row) => {
    const [time, status = "ok", message = ""] = row.slice(count);
    const speed = time && Math.round((1000 * data.fastest) / time) / 10;
    return [...row.slice(0, count), time, speed, status, message];
  });

  const filter = add(card, "input");
  filter.type = "search";
  filter.placeholder = filter.ariaLabel = "Filter";
  const tally = add(card, "span");
  tally.className = "note";
  const frame = add(card, "div");
  frame.className = "scroll";
  const table = add(frame, "table");
  const headings = add(add(table, "thead"), "tr");
  const body = add(table, "tbody");
  const more = add(card, "button", "Show more");
  let limit = ROWS_AT_FIRST;

  function draw() {
    const words = filter.value.replace(/\s*(<=|>=|!=|=|<|>)\s*/g, (all, operator, at) =>
      keys.includes(filter.value.slice(0, at).split(/\s+/).pop()) ? operator : all);
    const tests = words.split(/\s+/).filter(Boolean).map((word) => toTest(word, keys));
    const matches = rows.filter((row) => tests.every((test) => test(row)));
    body.replaceChildren();
    for (const row of matches.slice(0, limit)) {
      const line = add(body, "tr");
      for (const cell of row) add(line, "td", cell ?? "");
    }
    more.hidden = matches.length <= limit;
    tally.textContent = `${matches.length} of ${rows.length} match.`;
    if (rows.length < data.total)
      tally.textContent += ` Of all ${data.total}, this page has the fastest and the first failures;` +
        " pragmatune export --format csv gives the rest.";
  }

  function sortBy(column) {
    const heading = headings.children[column];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort(({ [column]: a }, { [column]: b }) => (a === null) - (b === null) || sign * ((a > b) - (a < b)));
    draw();
  }

  [...data.names, "time (ms)", "speed (%)", "status", "message"].forEach((name, column) => {
    add(add(headings, "th"), "button", name).onclick = () => sortBy(column);
  });
  filter.oninput = draw;
  more.onclick = () => {
    limit *= 4;
    draw();
  };
  sortBy(count);
}

document.querySelectorAll(".configurations").forEach(buildTable);
