import { format, type Node, parseTree } from "jsonc-parser";

// Payloads are shown from their text. JSON.parse would round large integers and reorder numeric keys.

/** Lays JSON out on indented lines, changing nothing but its white space. Other text comes back as it is. */
export function formatJson(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  // The library's own `applyEdits` copies the whole text for each edit, which takes minutes for a large event.
  let done = 0;
  const pieces = format(text, undefined, { insertSpaces: true, tabSize: 2 }).flatMap(({ offset, length, content }) => {
    const kept = text.slice(done, offset);
    done = offset + length;
    return [kept, content];
  });
  return pieces.join("") + text.slice(done);
}

export interface JsonField {
  /** Such as `files.uploaded` or `breaches[0].count`. */
  path: string;
  /** One value, or the items of a plain list. */
  values: string[];
}

/** Every value in a JSON text with its path, in the order written. */
export function jsonFields(text: string): JsonField[] {
  const literal = (node: Node) =>
    node.type === "string" ? visible(node.value) : text.slice(node.offset, node.offset + node.length);

  function fieldsOf(node: Node, path: string): JsonField[] {
    const { type, children } = node;
    if (!children) return [{ path, values: [literal(node)] }];
    if (children.every((child) => !child.children)) return [{ path, values: children.map(literal) }];
    if (type === "array") return children.flatMap((item, index) => fieldsOf(item, `${path}[${index}]`));
    return children.flatMap((property) => {
      const [key, value] = property.children as [Node, Node];
      return fieldsOf(value, path === "" ? literal(key) : `${path}.${literal(key)}`);
    });
  }

  const root = parseTree(text);
  return !root || root.children?.length === 0 ? [] : fieldsOf(root, "");
}

/** Spells out what would be invisible or would mislead: control characters, half an emoji, a change of direction. */
function visible(text: string): string {
  if (text === "") return '""';
  return text.replace(
    /(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
