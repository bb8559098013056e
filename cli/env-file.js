// Plain JavaScript, because the set-up script uses it before anything is built.
import { split } from "shlex";

/** The ways to write a value that a shell and Docker Compose read alike. */
const SINGLE_QUOTED = /'[^']*(?<!\\)'/;
const DOUBLE_QUOTED = /"(?:[^"\\$`]|\\["\\])*"/;
const BARE = /(?:(?!(?<=[=:])~)[^\s'"\\$`;&|<>()])*/;
const VALUE = [SINGLE_QUOTED, DOUBLE_QUOTED, BARE].map(({ source }) => source).join("|");
const ASSIGNMENT = String.raw`(?:export[ \t]+)?([A-Za-z_]\w*)=(${VALUE})(?:[ \t]+#[^\n]*)?`;
const STATEMENT = new RegExp(String.raw`[ \t]*(?:${ASSIGNMENT}|#[^\n]*)?[ \t]*\n`, "gy");

/**
 * The variables of a `.env` file. Node's reader and dotenv guess at what they do not follow, and cut a value at any #.
 * @param {string} text
 * @returns {Record<string, string>}
 */
export function parseEnvFile(text) {
  const lines = `${text.replace(/\r\n?/g, "\n")}\n`;
  const statements = [...lines.matchAll(STATEMENT)];
  const read = statements.map(([whole]) => whole).join("");
  if (read.length < lines.length) {
    // The line is not quoted: it may hold a secret.
    throw new Error(
      `Line ${read.split("\n").length} of .env does not mean the same to a shell and to Docker Compose. ` +
        'Write NAME=value with no space at the =, and put a value with spaces or any of $ \\ ` " ; & | < > ( ) ~ ' +
        "in single quotes.",
    );
  }
  return Object.fromEntries(
    statements.filter(([, name]) => name).map(([, name, value]) => [name, split(value)[0] ?? ""]),
  );
}
