// Opening a seal, as harness/trust/verification.py does. Nothing that is read here is verified yet.

const LARGEST = 64 * 2 ** 20;
const DEEPEST = 64;
const PAYLOAD_TYPE = "application/vnd.in-toto+json";
const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE = "urn:meaning-harness:seal:v1";
const RUN_FILES = ["record.json", "outcomes.jsonl", "design.json", "protocol.json"];
const EVIDENCE = [...RUN_FILES, "ledger.jsonl"];

class Unreadable extends Error {
  constructor(code, detail) {
    super(detail);
    this.fault = { code, detail };
  }
}

// A form is a test of a value, or an object of forms.
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const fits = (value, form) =>
  typeof form === "function"
    ? form(value)
    : isObject(value) && Object.entries(form).every(([key, part]) => fits(value[key], part));
const TEXT = (value) => typeof value === "string";
const FLAG = (value) => typeof value === "boolean";
const NUMBER = (value) => typeof value === "number";
const matching = (pattern) => (value) => TEXT(value) && pattern.test(value);
const oneOf = (...values) => (value) => values.includes(value);
const listOf = (form, least, most) => (value) =>
  Array.isArray(value) && value.length >= least && value.length <= most && value.every((part) => fits(part, form));
const mapOf = (form) => (value) => isObject(value) && Object.values(value).every((part) => fits(part, form));
const DIGEST = matching(/^[0-9a-f]{64}$/);
const METRICS = mapOf((value) => value === null || NUMBER(value));

const SEAL_FORM = {
  format: oneOf(1),
  envelope: { payloadType: TEXT, payload: TEXT, signatures: listOf({ sig: TEXT }, 0, 16) },
  evidence: mapOf(TEXT),
};
const CHECK_FORM = {
  name: TEXT,
  status: oneOf("passed", "failed", "skipped", "errored"),
  binding: oneOf("enforced", "advisory", "observed"),
  grade: oneOf("A", "B", "C"),
  config_ref: DIGEST,
  report_ref: DIGEST,
  dataset_ref: DIGEST,
  protocol_ref: DIGEST,
};
const STATEMENT_FORM = {
  _type: TEXT,
  subject: listOf({ name: TEXT, digest: { sha256: DIGEST } }, 1, 1),
  predicateType: TEXT,
  predicate: {
    // JavaScript would read 30 February as a day in March.
    sealed_at: (value) => TEXT(value) && new Date(value).toJSON()?.replace(".000Z", "Z") === value,
    ledger_ref: DIGEST,
    approval: TEXT,
    checks: listOf(CHECK_FORM, 0, 100),
  },
};
const REPORT_FORM = {
  metrics: METRICS,
  breakdowns: mapOf(mapOf(METRICS)),
  gates: mapOf(FLAG),
  run_id: TEXT,
  study: TEXT,
  design: TEXT,
  dataset: TEXT,
  blind: FLAG,
  spent: FLAG,
  config_sha256: DIGEST,
  dataset_sha256: DIGEST,
  protocol_sha256: DIGEST,
  outcomes_sha256: DIGEST,
};
const LINE_FORM = { dataset_sha256: DIGEST, files: mapOf(DIGEST) };
const BOUNDS = {
  "at most": { sign: "≤", holds: (value, limit) => value <= limit },
  "at least": { sign: "≥", holds: (value, limit) => value >= limit },
  under: { sign: "<", holds: (value, limit) => value < limit },
};
const PROTOCOL_FORM = {
  confidence: (value) => NUMBER(value) && value > 0 && value < 1,
  gates: listOf({ metric: TEXT, bound: oneOf(...Object.keys(BOUNDS)), limit: NUMBER }, 0, Infinity),
};

const toBytes = (text) => new TextEncoder().encode(text);
const toText = (bytes) => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

function fromBase64(text) {
  if (/\s/.test(text)) throw new Error("it is not base64");
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
}

// JSON.parse keeps the last of two equal keys in silence, so walk the text that it has accepted.
function requireUnambiguous(text, what) {
  const open = [];
  let string = "";
  for (let at = 0; at < text.length; at++) {
    const c = text[at];
    if (c === '"') {
      const start = at;
      while (text[++at] !== '"') if (text[at] === "\\") at++;
      string = JSON.parse(text.slice(start, at + 1));
      if (!string.isWellFormed()) throw new Error("it holds half a surrogate pair");
    } else if (c === "{" || c === "[") {
      if (open.push(new Set()) > DEEPEST) throw new Error("it is nested too deeply");
    } else if (c === "}" || c === "]") {
      open.pop();
    } else if (c === ":") {
      if (open.at(-1).has(string)) {
        throw new Unreadable("duplicate_key", `${what} is ambiguous: the key '${string.slice(0, 80)}' occurs twice.`);
      }
      open.at(-1).add(string);
    }
  }
}

function exact(key, value) {
  if (NUMBER(value) && Math.abs(value) >= 2 ** 53) throw new Error("it holds a number that is too large to be exact");
  return value;
}

// `read` gives the text, so that bad base64 or UTF-8 is refused in the same words as bad JSON.
function record(read, what, form = () => true) {
  let value;
  try {
    const text = read();
    value = JSON.parse(text, exact);
    requireUnambiguous(text, what);
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw new Unreadable("malformed", `${what} is not plain JSON in UTF-8: ${error.message}`);
  }
  if (!fits(value, form)) throw new Unreadable("malformed", `${what} is not in a seal's form.`);
  return value;
}

function openSeal(bytes) {
  if (bytes.length > LARGEST) throw new Unreadable("oversized", "The file is over 64 MiB, the limit for a seal.");
  const { envelope, evidence } = record(() => toText(bytes), "The file", SEAL_FORM);
  if (envelope.payloadType !== PAYLOAD_TYPE) {
    throw new Unreadable("payload_type", `The envelope's payload type is not ${PAYLOAD_TYPE}.`);
  }
  if (Object.keys(evidence).length !== EVIDENCE.length || !EVIDENCE.every((name) => name in evidence)) {
    throw new Unreadable("malformed", `The evidence must be exactly: ${EVIDENCE.join(", ")}`);
  }
  const statement = record(() => toText(fromBase64(envelope.payload)), "The statement", STATEMENT_FORM);
  if (statement._type !== STATEMENT_TYPE || statement.predicateType !== PREDICATE_TYPE) {
    throw new Unreadable("payload_type", `The payload is not an in-toto Statement of ${PREDICATE_TYPE}.`);
  }
  return {
    envelope,
    evidence,
    statement,
    protocol: record(() => evidence["protocol.json"], "The protocol"),
    report: record(() => evidence["record.json"], "The report", REPORT_FORM),
    line: record(() => evidence["ledger.jsonl"], "The ledger's line", LINE_FORM),
    outcomes: evidence["outcomes.jsonl"].split("\n").filter(Boolean).map((line) => record(() => line, "An outcome")),
  };
}
