import { jsonIn } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";

/** A request's body, whatever it was. */
export interface Body {
  /** The JSON text of an object, to be an event's `data`. JSON is in it as it came. */
  data: string;
  /** The members of `data`, for reading. */
  fields: Record<string, unknown>;
  text: string;
  /** The JSON that a form carried, which is then the `data`. */
  carried?: string;
}

/** The fields in which GitHub, Slack and Discord put JSON into a form. */
const CARRIERS = ["payload", "payload_json"];
const MARKS = new Map(Object.entries({ fffe: "utf-16le", feff: "utf-16be" }));
/** A lone field that was typed by hand is a form only under one of these names. */
const WORDS_FIELD = /^(payload|payload_json|title|message|text|content)=/;
/** No program writes a space or a stray % into a form. */
const TYPED_BY_HAND = /\s|%(?![\da-f]{2})/i;
const FORM_FIELD = /^[\w.%+[\]-]{1,200}=/;

/** Goes by what the body is: curl calls any text a form, and shoutrrr calls it JSON. */
export async function readBody(bytes: Buffer, contentType: string): Promise<Body> {
  const parts = /^multipart\/form-data/i.test(contentType) && (await readMultipart(bytes, contentType));
  if (parts) return fromForm(parts, "");
  const text = decode(bytes, contentType);
  const json = fromJson(text);
  if (json) return json;
  if (isForm(text, contentType)) return fromForm(formFields(text.trim()), text);
  return fromFields(text === "" ? {} : { text }, text);
}

/** A body declares its charset in its Content-Type or, as Windows writes UTF-16, with a byte order mark. */
function decode(bytes: Buffer, contentType: string): string {
  const charset = MARKS.get(bytes.toString("hex", 0, 2)) ?? /charset="?([^\s";,]+)/i.exec(contentType)?.[1];
  try {
    // Without `stream`, Node 20 reads Windows-1252's quotes and euro sign as control characters.
    return new TextDecoder(charset).decode(bytes, { stream: true });
  } catch {
    throw new TierhookError("malformed_body", "The Content-Type names a charset that is not known. Use UTF-8.");
  }
}

export function fromJson(body: string): Body | undefined {
  const text = body.trim();
  const value = /^[{["]/.test(text) && jsonIn(text);
  if (isTable(value)) return { data: text, fields: value, text };
  if (Array.isArray(value)) return { data: `{"items":${text}}`, fields: { items: value }, text };
  return typeof value === "string" ? fromFields({ text: value }, value) : undefined;
}

function isForm(text: string, contentType: string): boolean {
  const fields = text.trim().split("&");
  if (!FORM_FIELD.test(text) || !fields.every((field) => field === "" || FORM_FIELD.test(field))) return false;
  if (!TYPED_BY_HAND.test(text.trim())) return true;
  return /urlencoded/i.test(contentType) && (fields.length > 1 || WORDS_FIELD.test(text));
}

/** Whoever types a field by hand means a plus sign as one. */
function formFields(form: string): [string, string][] {
  const fields = form.split("&").map((field) => (TYPED_BY_HAND.test(field) ? field.replaceAll("+", "%2B") : field));
  return [...new URLSearchParams(fields.join("&"))];
}

/** Of a file, only its name and size are kept. */
async function readMultipart(bytes: Buffer, contentType: string): Promise<[string, unknown][] | undefined> {
  try {
    const form = await new Response(new Uint8Array(bytes), { headers: { "content-type": contentType } }).formData();
    return [...form].map(([name, part]) => [
      name,
      typeof part === "string" ? part : { name: part.name, size: part.size },
    ]);
  } catch {
    return undefined;
  }
}

/** A field that comes several times becomes a list. */
function fromForm(entries: [string, unknown][], text: string): Body {
  const carried = entries.find(([name, value]) => CARRIERS.includes(name) && /^\s*\{/.test(String(value)));
  const json = carried && fromJson(String(carried[1]));
  if (json) return { ...json, carried: String(carried[1]) };
  const values = new Map<string, unknown[]>();
  for (const [name, value] of entries) {
    if (!values.get(name)?.push(value)) values.set(name, [value]);
  }
  return fromFields(Object.fromEntries([...values].map(([name, all]) => [name, all.length > 1 ? all : all[0]])), text);
}

function fromFields(fields: Body["fields"], text: string): Body {
  return { data: JSON.stringify(fields), fields, text };
}
