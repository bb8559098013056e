import { type ParseErrorCode, printParseErrorCode } from "jsonc-parser";

/** What jsonc-parser's `onError` reports, in words: "comma expected at line 2, column 5". It never quotes the text. */
export function jsonMistake(code: ParseErrorCode, line: number, column: number): string {
  const what = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
  return `${what.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
}
