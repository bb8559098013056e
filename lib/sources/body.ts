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
const FORM_FIELD = /^[\w.%+[\]-]{1,200}=/;

/** Goes by what the body is: curl calls any text a form, and shoutrrr calls it JSON. It refuses nothing. */
export async function readBody(bytes: Buffer, contentType: string): Promise<Body> {
  const parts = /^multipart\/form-data/i.test(contentType) && (await readMultipart(bytes, contentType));
  if (parts) return fromForm(parts, "");
  const text = decode(bytes, contentType);
  const json = fromJson(text);
  if (json) return json;
  if (isForm(text, contentType)) return fromForm([...new URLSearchParams(text.trim())], text);
  return fromFields(text === "" ? {} : { text }, text);
}

function decode(bytes: Buffer, contentType: string): string {
  const mark = bytes.toString("hex", 0, 2);
  const labelled = /charset="?(iso-8859-1|windows-1252)/i.test(contentType) ? "latin1" : "utf-8";
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : labelled;
  return new TextDecoder(encoding).decode(bytes);
}

export function fromJson(body: string): Body | undefined {
  const text = body.trim();
  if (!/^[{["]/.test(text)) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    if (isTable(value)) return { data: text, fields: value, text };
    if (Array.isArray(value)) return { data: `{"items":${text}}`, fields: { items: value }, text };
    return fromFields({ text: value }, String(value));
  } catch {
    return undefined;
  }
}

function isForm(text: string, contentType: string): boolean {
  const couldBe = /urlencoded/i.test(contentType) || !/\s/.test(text.trim());
  return couldBe && FORM_FIELD.test(text) && text.split("&").every((field) => field === "" || FORM_FIELD.test(field));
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
