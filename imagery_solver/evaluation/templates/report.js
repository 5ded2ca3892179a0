// Only one page of the list is ever in the document, which keeps a long run quick.
const PAGE_SIZE = 25;
const byId = (id) => document.getElementById(id);
const records = JSON.parse(byId("records").textContent);
let shown = records;
let first = 0;

function createElement(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const formatSide = (isPositive) => (isPositive ? "left" : "right");
const formatAnswer = (value) => (Array.isArray(value) ? value.map(formatSide).join(", ") : `choice ${value + 1}`);

// Returns the caption and class of the option at `index`.
function describeOption({ kind, answer, truth, outcome }, index) {
  if (kind === "drawing") return index ? ["given", outcome] : ["correct", "right"];
  if (kind === "bongard") {
    const given = answer ? `given ${formatSide(answer[index])}, ` : "";
    return [`${given}correct ${formatSide(truth[index])}`, answer?.[index] === truth[index] ? "right" : "wrong"];
  }
  const labels = [index + 1, index === answer && "given", index === truth && "correct"];
  return [labels.filter(Boolean).join(" "), index === truth ? "right" : index === answer ? "wrong" : ""];
}

// The thumbnail is one strip of equal tiles, shown as CSS sprites so that the groups wrap on a phone.
function createPanels(record) {
  const { url, groups, size, columns, missing } = record.image;
  const tileCount = groups.reduce((sum, count) => sum + count);
  const container = createElement("div", "", record.kind === "unread" ? "panels sheet" : "panels");
  container.style.setProperty("--aspect", size[0] / size[1]);
  let tileIndex = 0;
  groups.forEach((count, groupIndex) => {
    const isOptions = groupIndex === groups.length - 1 && record.kind !== "unread";
    const figures = Array.from({ length: count }, (_, index) => {
      const sideName = record.kind === "bongard" ? formatSide(!groupIndex) : "";
      const [caption, className] = isOptions ? describeOption(record, index) : [sideName, ""];
      const figure = createElement("figure", "", className);
      const tile = createElement("div", "", "tile");
      const offset = (100 * tileIndex++) / Math.max(tileCount - 1, 1);
      tile.style.background = `url(${url}) ${offset}% 0 / ${100 * tileCount}% 100%`;
      figure.append(tile, createElement("figcaption", caption));
      return figure;
    });
    if (columns && !groupIndex) {
      const placeholder = createElement("figure", "");
      placeholder.append(createElement("div", "?", "tile"));
      figures.splice(missing, 0, placeholder);
    }
    const grid = createElement("div", "", "grid");
    const columnCount = (!groupIndex && columns) || (count > 4 ? Math.min(Math.ceil(count / 2), 4) : count);
    grid.style.setProperty("--columns", columnCount || 1);
    grid.append(...figures);
    container.append(grid);
  });
  return container;
}

function createEntry(record) {
  const remarks = [
    record.answer !== null && `answered ${formatAnswer(record.answer)}`,
    record.outcome !== "right" && record.truth !== null && `should be ${formatAnswer(record.truth)}`,
    record.outcome !== "error" && record.status !== "solved" && record.status.replaceAll("_", " "),
  ];
  const summary = createElement("summary", "");
  summary.append(
    createElement("span", record.outcome, `outcome ${record.outcome}`),
    `${record.id} `,
    createElement("span", remarks.filter(Boolean).join("; "), "groups"),
  );
  const details = Object.assign(createElement("details", ""), { open: record.outcome !== "right" });
  details.append(
    summary,
    record.image ? createPanels(record) : "",
    createElement("p", record.text),
    createElement("pre", record.rule),
    createElement("p", record.groups.join(" · "), "groups"),
  );
  return details;
}

function showFrom(start) {
  first = start;
  const last = Math.min(first + PAGE_SIZE, shown.length);
  byId("list").replaceChildren(...shown.slice(first, last).map(createEntry));
  byId("count").textContent = shown.length ? `${first + 1} to ${last} of ${shown.length}` : "No problem matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === shown.length;
}

function applyFilters() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [outcome, group] = [byId("outcome").value, byId("group").value];
  const haystack = (record) =>
    (record.haystack ??= [record.id, record.rule, record.text, ...record.groups].join(" ").toLowerCase());
  shown = records.filter(
    (record) =>
      (!outcome || (outcome === "unsure" ? record.status !== "solved" : record.outcome === outcome)) &&
      (!group || record.groups.includes(group)) &&
      words.every((word) => haystack(record).includes(word)),
  );
  showFrom(0);
}

for (const name of [...new Set(records.flatMap((record) => record.groups))].sort()) {
  byId("group").append(new Option(name, name));
}
for (const id of ["search", "outcome", "group"]) byId(id).addEventListener("input", applyFilters);
byId("previous").addEventListener("click", () => showFrom(first - PAGE_SIZE));
byId("next").addEventListener("click", () => showFrom(first + PAGE_SIZE));
applyFilters();
