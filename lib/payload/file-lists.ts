import { appendMember, elementsOf, mapMembers } from "@/lib/events/json-text";

/** `data` with each list under `files` cut to `max` entries, or left out at 0. The same text when there is nothing to do. */
export function cutFileLists(data: string, max: number): string {
  if (!mayNeedCutting(data, max)) return data;
  let changed = false;
  let truncated = false;

  function cutList(text: string): string | undefined {
    if (text[0] !== "[") return text;
    const kept: string[] = [];
    for (const element of elementsOf(text)) {
      if (kept.length === max) {
        changed = truncated = true;
        return max === 0 ? undefined : `[${kept.join(",")}]`;
      }
      kept.push(element);
    }
    if (max > 0) return text;
    changed = true;
    return undefined;
  }

  const cut = mapMembers(data, ({ key, text }) => {
    if (key !== "files") return text;
    if (text[0] !== "{") return cutList(text);
    const lists = mapMembers(text, (list) => cutList(list.text));
    return max === 0 && lists === "{}" ? undefined : lists;
  });
  if (!changed) return data;
  return truncated ? markTruncated(cut) : cut;
}

/** Spares most events the scan: a list of more than `max` entries has at least `max` commas. */
function mayNeedCutting(data: string, max: number): boolean {
  for (let commas = 0, at = -1; commas < max; commas++) {
    at = data.indexOf(",", at + 1);
    if (at < 0) return false;
  }
  // The key could be spelled with escapes, and all its letters are \u006x or \u007x.
  return data.includes('"files"') || /\\u00[67]/.test(data);
}

function markTruncated(data: string): string {
  let present = false;
  const marked = mapMembers(data, ({ key, text }) => {
    if (key !== "files_truncated") return text;
    present = true;
    return "true";
  });
  return present ? marked : appendMember(marked, "files_truncated", "true");
}
