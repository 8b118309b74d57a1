// The HTTP tool's page: its JSON Schema as a table, and the "Try it" panel. The textarea stays the form's field.
document.addEventListener("DOMContentLoaded", () => {
  const source = document.getElementById("id_parameters");
  if (!source) return;

  const TYPES = { string: "Text", number: "Number", integer: "Whole number", boolean: "Yes or no", array: "List", object: "Object" };
  const isObject = (value) => value?.constructor === Object;

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }
  const button = (text, onclick) => make("button", { type: "button", className: "tool-button", onclick }, text);
  const field = (properties) => make("input", { type: "text", className: "tool-field", autocomplete: "off", ...properties });

  function readSchema() {
    try {
      const schema = JSON.parse(source.value.trim() || "{}");
      return isObject(schema) && isObject(schema.properties ?? {}) ? schema : null;
    } catch {
      return null;
    }
  }

  // Keywords that the table has no column for are carried along untouched.
  const fitsTable = (schema) =>
    schema &&
    Array.isArray(schema.required ?? []) &&
    Object.values(schema.properties ?? {}).every(
      (each) =>
        Object.keys(TYPES).includes(each?.type) &&
        (!each.enum || (each.type === "string" && each.enum.every?.((choice) => choice.includes?.(",") === false))),
    );

  const heading = make(
    "div",
    { className: "tool-row tool-heading", ariaHidden: "true" },
    ...["Name", "Type", "Description", "Allowed values", "Required"].map((text) => make("div", {}, text)),
  );
  const table = make("div", { className: "tool-parameters", oninput: writeSchema });
  const rows = new Map();

  function addRow(name = "", original = { type: "string" }, required = true) {
    const options = Object.entries(TYPES).map(([value, label]) => new Option(label, value, false, value === original.type));
    const cells = {
      name: field({ value: name, ariaLabel: "Parameter name", placeholder: "orderId" }),
      type: make("select", { className: "tool-field", ariaLabel: "Parameter type" }, ...options),
      description: field({ value: original.description ?? "", ariaLabel: "Parameter description", placeholder: "What a model should put here" }),
      choices: field({ value: original.enum?.join(", ") ?? "", ariaLabel: "Allowed values", placeholder: "Any", title: "Separated by commas: small, large" }),
      required: make("input", { type: "checkbox", checked: required, ariaLabel: "Required", title: "Required" }),
    };
    cells.choices.disabled = original.type !== "string";
    const remove = button("×", () => {
      rows.delete(row);
      row.remove();
      writeSchema();
      add.focus();
    });
    remove.ariaLabel = remove.title = "Remove parameter";
    const row = make("div", { className: "tool-row" }, ...Object.values(cells), remove);
    rows.set(row, { cells, original });
    table.append(row);
    return cells;
  }

  function writeSchema() {
    const properties = new Map();
    const required = new Set();
    for (const { cells, original } of rows.values()) {
      const name = cells.name.value.trim();
      const type = cells.type.value;
      cells.choices.disabled = type !== "string";
      cells.name.setCustomValidity(properties.has(name) ? "Another parameter has this name." : "");
      if (!name) continue;
      const choices = type === "string" ? cells.choices.value.split(",").map((each) => each.trim()).filter(Boolean) : [];
      properties.set(name, {
        // Model providers refuse a list that does not say what it holds.
        ...(type === original.type ? original : type === "array" && { items: { type: "string" } }),
        type,
        description: cells.description.value.trim() || undefined,
        enum: choices.length ? choices : undefined,
      });
      if (cells.required.checked) required.add(name);
    }
    const schema = { ...readSchema(), type: "object", properties: Object.fromEntries(properties), required: [...required] };
    source.value = JSON.stringify(schema, null, 2);
    heading.style.display = rows.size ? "" : "none";
    drawArguments();
  }

  function show(asTable) {
    const schema = readSchema();
    const fits = Boolean(fitsTable(schema));
    note.textContent = asTable && !fits ? (schema ? "This schema has more than the table can show." : "This is not a JSON object.") : "";
    asTable &&= fits;
    rows.clear();
    table.replaceChildren(heading);
    for (const [name, each] of Object.entries((asTable && schema.properties) || {})) addRow(name, each, schema.required?.includes(name) ?? false);
    heading.style.display = rows.size ? "" : "none";
    source.style.display = asTable ? "none" : "";
    add.hidden = !asTable;
    toggle.textContent = asTable ? "Edit as JSON Schema" : "Edit as a table";
  }

  const note = make("span", { role: "status" });
  const toggle = button("", () => show(add.hidden));
  const add = button("Add parameter", () => {
    addRow().name.focus();
    writeSchema();
  });
  source.after(table, make("div", { className: "tool-actions" }, add, toggle, note));

  // A placeholder in the URL or a header is a parameter, so its row adds itself.
  function addPlaceholders({ target }) {
    if (add.hidden) return;
    for (const [, name] of target.value.matchAll(/\{\{ *([\p{L}\p{N}_-]+) *\}\}/gu)) {
      if (![...rows.values()].some(({ cells }) => cells.name.value.trim() === name)) addRow(name);
    }
    writeSchema();
  }
  for (const name of ["url", "headers"]) source.form.elements[name].addEventListener("change", addPlaceholders);

  const namesAreDistinct = () => [...rows.values()].every(({ cells }) => cells.name.reportValidity());
  source.form.addEventListener("submit", (event) => namesAreDistinct() || event.preventDefault());

  const trial = document.getElementById("trial");
  const send = trial.querySelector("button");
  const result = trial.querySelector(".tool-result");

  function drawArguments() {
    const typed = new FormData(trial);
    const labels = Object.entries(readSchema()?.properties ?? {}).map(([name, each]) => {
      const examples = { boolean: "true or false", array: '["a", "b"]', object: '{"a": 1}' };
      const placeholder = each?.enum?.join?.(", ") ?? examples[each?.type] ?? TYPES[each?.type] ?? "";
      return make("label", {}, name, field({ name: `argument.${name}`, value: typed.get(`argument.${name}`) ?? "", placeholder }));
    });
    trial.querySelector(".tool-arguments").replaceChildren(...labels);
  }

  async function tryIt() {
    const body = new URLSearchParams([...new FormData(source.form), ...new FormData(trial)]);
    try {
      return await (await fetch(trial.action, { method: "POST", body })).json();
    } catch {
      return { summary: "LiteBot did not answer", detail: "Check that it is running and that you are still signed in." };
    }
  }

  trial.addEventListener("submit", async (event) => {
    event.preventDefault();
    send.disabled = true;
    result.replaceChildren(make("p", {}, "Sending…"));
    const { ok, request, summary, detail } = await tryIt();
    result.replaceChildren(
      ...(request ? [make("pre", {}, request)] : []),
      make("p", { className: ok ? "tool-good" : "tool-bad" }, summary),
      make("pre", { tabIndex: 0 }, detail),
    );
    send.disabled = false;
    result.scrollIntoView({ block: "center" });
  });

  source.addEventListener("input", drawArguments);
  show(true);
  drawArguments();
});
