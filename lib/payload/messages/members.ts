import { elementsOf, membersOf } from "@/lib/events/json-text";
import { type Part, paragraphs, phrase, sentence, text } from "./words";

const MEMBERS_SHOWN = 12;
const NESTED_SHOWN = 6;
const DEEPEST = 3;

/** The data of a type that the catalogue does not have: its own title and message, and the other members in words. */
export function describeMembers(data: string): { title?: string; lines: Part[] } {
  const said: { title?: string; message?: string } = {};
  const lines: Part[] = [];
  let count = 0;
  for (const { key, text: json } of membersOf(data)) {
    if ((key === "title" || key === "message") && json[0] === '"') said[key] = JSON.parse(json);
    else if (++count <= MEMBERS_SHOWN) lines.push(phrase`${text(key, 60)}: ${sentence(inWords(json))}`);
  }
  return {
    title: sentence(said.title),
    lines: [paragraphs(said.message, 1000), ...lines, count > MEMBERS_SHOWN && `and ${count - MEMBERS_SHOWN} more`],
  };
}

/** Such as "name Ada, address (city London), tags (new, paid)". Numbers stay as they were written. */
function inWords(json: string, depth = 0): string {
  if (json[0] === '"') return JSON.parse(json);
  if (json[0] !== "{" && json[0] !== "[") return json === "null" ? "none" : json;
  if (depth === DEEPEST) return "…";
  const parts: string[] = [];
  let count = 0;
  for (const item of json[0] === "{" ? membersOf(json) : elementsOf(json)) {
    if (++count > NESTED_SHOWN) continue;
    parts.push(typeof item === "string" ? inWords(item, depth + 1) : `${item.key} ${inWords(item.text, depth + 1)}`);
  }
  if (count === 0) return "none";
  const words = parts.join(", ") + (count > NESTED_SHOWN ? ` and ${count - NESTED_SHOWN} more` : "");
  return depth > 0 ? `(${words})` : words;
}
