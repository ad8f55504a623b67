// The page itself. Whatever comes from a seal is set as text, never as markup.

const EXAMPLE = JSON.parse(document.getElementById("example").textContent);
const field = (id) => document.getElementById(id);
const invert = (byte) => (parseInt(byte, 16) ^ 0xff).toString(16).padStart(2, "0");

// Where each of the three digests lies in an opened seal.
const PLACES = {
  config_sha256: (opened) => [opened.report, "config_sha256"],
  config_ref: (opened) => [opened.statement.predicate.checks[0] ?? {}, "config_ref"],
  subject: (opened) => [opened.statement.subject[0].digest, "sha256"],
};

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// The seal with some bytes of its digests flipped. The reader has no private key, so it is not signed anew.
function tampered(bytes, flips) {
  if (!flips.size) return bytes;
  const opened = openSeal(bytes);
  for (const flip of flips) {
    const [place, index] = flip.split(" ");
    const [holder, name] = PLACES[place](opened);
    holder[name] = holder[name].match(/../g).map((byte, at) => (at === Number(index) ? invert(byte) : byte)).join("");
    if (holder === opened.report) opened.evidence["record.json"] = JSON.stringify(opened.report);
    else opened.envelope.payload = toBase64(toBytes(JSON.stringify(opened.statement)));
  }
  return toBytes(JSON.stringify({ format: 1, envelope: opened.envelope, evidence: opened.evidence }));
}

class Panel {
  constructor(id, seal) {
    this.root = field(id);
    this.root.append(field("panel").content.cloneNode(true));
    this.part("restore").onclick = () => this.load(this.bytes);
    this.turn = 0;
    this.load(toBytes(JSON.stringify(seal)));
  }

  part(name) {
    return this.root.querySelector(`[data-part="${name}"]`);
  }

  load(bytes) {
    this.bytes = bytes;
    this.flips = new Set();
    return this.refresh();
  }

  async flip(flip) {
    if (!this.flips.delete(flip)) this.flips.add(flip);
    await this.refresh();
    this.root.querySelector(`[data-flip="${flip}"]`).focus();
  }

  async refresh() {
    const turn = ++this.turn;
    this.root.ariaBusy = "true";
    const at = field("at").value ? new Date(`${field("at").value}T23:59:59Z`) : new Date();
    const verdict = await verify(tampered(this.bytes, this.flips), await suppliedKey(), at);
    if (turn !== this.turn) return;
    this.showVerdict(verdict);
    if (verdict.opened) this.showWalk(verdict);
    this.root.ariaBusy = "false";
  }

  mark(name, holds, yes = "true", no = "false") {
    Object.assign(this.part(name), { textContent: holds ? yes : no, className: holds ? "good" : "bad" });
  }

  showVerdict({ authentic, checksPassed, resolved, faults, opened }) {
    this.mark("authentic", authentic);
    this.mark("checks_passed", checksPassed);
    this.mark("proof", resolved, "The proof resolves.", "The proof does not resolve.");
    const item = ({ code, detail }) => element("li", "", element("code", "", code), " ", detail);
    this.part("faults").replaceChildren(...faults.map(item));
    this.part("walk").hidden = !opened;
    this.part("restore").hidden = !this.flips.size;
  }

  showWalk({ opened, measured, checks, ours }) {
    const { report, statement, outcomes, protocol } = opened;
    const say = (name, text) => (this.part(name).textContent = text);
    say("run", `${report.design} on ${report.dataset}: ${outcomes.length} cases${report.blind ? ", blind" : ""}.`);
    say("dataset", report.dataset_sha256);
    say("entry", report.run_id);
    say("line", ours["ledger.jsonl"]);
    say("date", statement.predicate.sealed_at);
    say("approval", statement.predicate.approval);
    say("design", ours["design.json"]);
    this.part("gates").replaceChildren(...(measured ? protocol.gates.map((gate) => gateRow(gate, measured)) : []));
    this.part("checks").replaceChildren(...checks.map(checkItem));
    for (const [place, find] of Object.entries(PLACES)) {
      const [holder, name] = find(opened);
      const bytes = holder[name]?.match(/../g) ?? [];
      this.part(place).replaceChildren(...bytes.map((byte, at) => this.byteButton(place, at, byte, ours["design.json"])));
    }
    const equal = checks.length && !this.root.querySelector(".odd");
    this.mark("equal", equal, "The three digests agree.", "The three digests do not agree.");
  }

  byteButton(place, at, byte, expected) {
    const button = element("button", byte === expected.slice(2 * at, 2 * at + 2) ? "" : "odd", byte);
    button.dataset.flip = `${place} ${at}`;
    button.ariaLabel = `${byte}: flip byte ${at + 1} of ${place}`;
    button.onclick = () => this.flip(button.dataset.flip);
    return button;
  }
}

function gateRow({ metric, bound, limit }, { metrics, gates }) {
  const short = (value) => (NUMBER(value) ? String(Number(value.toPrecision(4))) : "undefined");
  const cells = [metric.replaceAll("_", " "), short(metrics[metric]), `${BOUNDS[bound].sign}\u00a0${short(limit)}`];
  const mark = element("td", gates[metric] ? "good" : "bad", gates[metric] ? "pass" : "fail");
  return element("tr", "", ...cells.map((cell) => element("td", "", cell)), mark);
}

function checkItem({ name, status, binding, grade, shownAs }) {
  const text = ` ${name}: ${status}. It binds as ${binding}, on evidence of grade ${grade}.`;
  return element("li", "", element("span", "tag", shownAs), text);
}

async function suppliedKey() {
  const pem = field("key").value;
  const key = await importKey(pem).catch(() => null);
  let note = "The key that you supplied.";
  if (!key) note = "This is no Ed25519 public key in PEM, or the browser is older than Chrome 137, Firefox 129 or Safari 17.4.";
  else if (pem.trim() === EXAMPLE.key.trim()) note = "This key came with the page. Paste one that you got another way.";
  field("key-note").textContent = note;
  return key;
}

const exampleDay = JSON.parse(toText(fromBase64(EXAMPLE.seal.envelope.payload))).predicate.sealed_at.slice(0, 10);
field("key").value = EXAMPLE.key;
field("at").value = exampleDay;
const panels = [new Panel("real", EXAMPLE.seal), new Panel("forged", { ...EXAMPLE.seal, envelope: EXAMPLE.forged })];
let dateChosen = false;

field("key").oninput = () => panels.forEach((panel) => panel.refresh());
field("at").oninput = () => {
  dateChosen = true;
  panels.forEach((panel) => panel.refresh());
};
field("file").onchange = async ({ target: { files: [file] } }) => {
  if (!file) return;
  if (!dateChosen) field("at").value = ""; // The example's day would be wrong for any other seal.
  field("real").ariaBusy = "true";
  field("forged").hidden = true;
  field("real-title").textContent = file.name;
  field("real-lead").textContent = "Your seal. Reload the page to see the example again.";
  await panels[0].load(new Uint8Array(await file.slice(0, LARGEST + 1).arrayBuffer()));
};
