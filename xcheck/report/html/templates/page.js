"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filters = document.getElementById("filters");
const findings = all(".finding");
const selects = all("#filters select");
const fields = filters ? [filters.words, ...selects] : [];
const columns = all("#columns [name=column]");
const alike = document.getElementById("alike");

const valuesOf = (finding, select) => finding.dataset[select.name].split("|"); // one cause may span several ops
const isShown = (element) => element.offsetParent !== null;

// The address is #PLACE?SETTINGS, where the place is the open finding or a section.
function readAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  const settings = new URLSearchParams(query);
  for (const field of fields) field.value = settings.get(field.name) ?? "";
  for (const column of columns) column.checked = !settings.getAll("hide").includes(column.value);
  if (alike) alike.checked = settings.has("alike");
  applySettings();
  const target = document.getElementById(place);
  if (target?.hidden) for (const field of fields) field.value = "";
  applySettings();
  for (const finding of findings) finding.open = finding === target;
  target?.scrollIntoView();
}

function addressOf(place) {
  const settings = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  for (const column of columns.filter((one) => !one.checked)) settings.append("hide", column.value);
  if (alike?.checked) settings.set("alike", "1");
  return `#${place}${settings.size ? `?${settings}` : ""}`;
}

function writeAddress(place, method = "pushState") {
  if (addressOf(place) !== location.hash) history[method](null, "", addressOf(place));
}

function applySettings() {
  if (filters) filterFindings();
  if (alike) narrowBehaviours();
}

function filterFindings() {
  const words = filters.words.value.toLowerCase().split(/\s+/);
  for (const finding of findings) {
    const text = `${all("summary, dd", finding).map((part) => part.textContent)} ${finding.dataset.words}`.toLowerCase();
    const chosen = selects.every((select) => !select.value || valuesOf(finding, select).includes(select.value));
    finding.hidden = !(chosen && words.every((word) => text.includes(word)));
  }
  filters.count.value = `${findings.filter((finding) => !finding.hidden).length} of ${findings.length}`;
}

function narrowBehaviours() {
  const differ = (chips) => new Set(chips.map((chip) => chip.textContent)).size > 1;
  for (const row of all("#behaviour-table :is(thead tr, .input)")) {
    columns.forEach((column, at) => (row.cells[at + 1].hidden = !column.checked));
    if (!row.matches(".input")) continue;
    const chips = all("td:not([hidden]) .chip", row);
    row.classList.toggle("alike", !differ(chips));
    row.querySelector(".badge").hidden = !differ(chips.filter((chip) => "returns" in chip.dataset));
  }
  setTabStop(all(".chip").find(isShown));
}

// The table is one stop for Tab, and the arrow keys move within it.
function setTabStop(chosen) {
  for (const chip of all(".chip")) chip.tabIndex = chip === chosen ? 0 : -1;
}

function moveFrom(chip, key) {
  const column = chip.closest("td").cellIndex;
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  const chips = all(".chip").filter((one) => isShown(one) && (!isVertical || one.closest("td").cellIndex === column));
  const next = chips[chips.indexOf(chip) + (key === "ArrowUp" || key === "ArrowLeft" ? -1 : 1)] ?? chip;
  setTabStop(next);
  next.focus();
}

async function copy(button) {
  const finding = button.closest(".finding");
  const source = finding.querySelector(button.dataset.source);
  finding.querySelector(".link").textContent = new URL(`#${finding.id}`, location);
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    source.hidden = false; // a page served over plain HTTP has no clipboard
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: now copy it";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

function showFindings(values) {
  for (const field of fields) field.value = values[field.name] ?? "";
  applySettings();
  writeAddress("findings");
}

for (const select of selects.filter((one) => one.length === 1)) {
  for (const value of new Set(findings.flatMap((finding) => valuesOf(finding, select)))) {
    select.add(new Option(value, value));
  }
}

document.addEventListener("input", ({ target }) => {
  applySettings();
  const isTyping = target === filters?.words && location.hash.includes("words="); // one step of Back for a whole word
  writeAddress(target.closest("section").id, isTyping ? "replaceState" : "pushState");
});
document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("reset", (event) => {
  event.preventDefault();
  showFindings({});
});
document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".chip") || !event.key.startsWith("Arrow")) return;
  event.preventDefault();
  moveFrom(event.target, event.key);
});
document.addEventListener("click", (event) => {
  const [link, summary] = ["a[href^='#']", ".finding > summary"].map((selector) => event.target.closest(selector));
  if (event.target.matches(".copy")) copy(event.target);
  if (!link && !summary) return;
  event.preventDefault();
  if (summary) {
    const finding = summary.parentElement;
    finding.open = Boolean(link) || !finding.open;
    writeAddress(finding.open ? finding.id : "findings");
    return;
  }
  if (link.matches(".cell")) showFindings(link.dataset);
  else writeAddress(link.hash.slice(1));
  (document.getElementById(link.hash.slice(1)) ?? document.body).scrollIntoView();
});
addEventListener("popstate", readAddress);
addEventListener("load", readAddress);
