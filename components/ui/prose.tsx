import type { ReactNode } from "react";
import { Code } from "./copy";

/** A sentence from a schema's description, in which backticks mark code. */
export function Prose({ text }: { text: string }): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one sentence never move
  return text.split("`").map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}
