// The table of cases. Their text only ever becomes text nodes.
"use strict";

const PAGE = 10;
const byId = (id) => document.getElementById(id);
const cases = JSON.parse(byId("case-data").textContent);
let first = 0;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Offsets count code points, as Python does.
function markedCell(text, cuts) {
  const characters = Array.from(text);
  const pieces = [0, ...cuts].map((start, n) => characters.slice(start, cuts[n]).join(""));
  const cell = element("td", ...pieces.map((piece, n) => (n % 2 ? element("mark", piece) : piece)));
  cell.dir = "auto";
  return cell;
}

function answerTo(row) {
  const [result, dimensions, checks = "", reference = [], rewrite = []] = row.answers[byId("design").value];
  return { row, result, dimensions, checks, reference, rewrite };
}

function isWanted({ row, result, dimensions, checks }) {
  const [verdict, dimension, search] = ["verdict", "dimension", "search"].map((id) => byId(id).value);
  return (
    (verdict === "" || result === Number(verdict)) &&
    (dimension === "" || dimensions.includes(Number(dimension))) &&
    [row.id, row.reference, row.rewrite, checks].some((text) => text.toLowerCase().includes(search.toLowerCase()))
  );
}

function tableRow({ row, result, dimensions, checks, reference, rewrite }) {
  const notes = [row.id, dimensions.map((n) => cases.dimensions[n]).join(", "), checks && `marked by ${checks}`];
  const about = element("td", element("b", cases.results[result]));
  about.append(...notes.filter(Boolean).map((note) => element("small", note)));
  const rewritten = markedCell(row.rewrite, rewrite);
  if (row.change) rewritten.append(element("small", `The break: ${row.change}`));
  return element("tr", about, markedCell(row.reference, reference), rewritten);
}

function show(start) {
  const found = cases.rows.map(answerTo).filter(isWanted).sort((a, b) => a.result - b.result);
  const last = Math.min(start + PAGE, found.length);
  first = start;
  document.querySelector("#cases tbody").replaceChildren(...found.slice(first, last).map(tableRow));
  byId("count").value = found.length ? `${first + 1} to ${last} of ${found.length}` : "No case matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === found.length;
}

document.querySelector("#cases .filters").addEventListener("input", () => show(0));
byId("previous").addEventListener("click", () => show(first - PAGE));
byId("next").addEventListener("click", () => show(first + PAGE));
show(0);
