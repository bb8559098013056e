// Liquid stops reading at what it does not understand, and takes any name for nil. A condition that is
// wrong would then pass or block every event in silence, so its grammar is checked here.
import { closest } from "fastest-levenshtein";
import { Expression, type Token, Tokenizer, TypeGuards } from "liquidjs";
import { EVENT_VARIABLES } from "./engine";
import { readNumber } from "./values";

const MAX_LENGTH = 2000;
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/.source;
const WHOLE_QUOTED = new RegExp(`^(?:${QUOTED})$`, "s");
const WHOLE_PATH = new RegExp(`^[^.[\\]]+(?:\\.[^.[\\]\\s]+|\\[(?:-?\\d+|${QUOTED})\\])*$`, "s");

/** A variable that a clause reads. */
export interface VariableRead {
  /** As it was written. */
  path: string;
  value: Expression;
}

/** `[not] value [comparison value]`. */
export interface Clause {
  test: Expression;
  readings: VariableRead[];
  /** Where it compares a variable with a quoted text, in either order. */
  comparison?: { path: string; operator: string; text: string };
  /** What joins it to the clauses after it. */
  joiner?: string;
}

/** Throws an error that says what is wrong. */
export function parseCondition(source: string): Clause[] {
  if (source.length > MAX_LENGTH) throw new Error(`A condition has at most ${MAX_LENGTH} characters.`);
  const tokenizer = new Tokenizer(source);
  const tokens = [...tokenizer.readExpressionTokens()];
  const rest = source.slice(tokens.at(-1)?.end ?? 0).trim();
  if (rest) throw new Error(`Cannot read "${rest}". Compare with == != > < >= <= or contains; join with and, or.`);
  const clauses = clausesOf(tokens);
  for (const token of tokens) checkValue(token);
  // Liquid would round these.
  for (const token of tokens.filter(TypeGuards.isNumberToken)) {
    if (/^-?\d{16,}$/.test(token.getText())) Object.assign(token, { content: readNumber(token.getText()) });
  }
  return clauses;
}

/** A condition is clauses joined by `and` or `or`. */
function clausesOf(tokens: Token[]): Clause[] {
  const start = operatorIn(tokens[0]) === "not" ? 1 : 0;
  const left = valueIn(tokens[start]);
  const operator = operatorIn(tokens[start + 1]);
  const compares = !["", "not", "and", "or"].includes(operator);
  const values = compares ? [left, valueIn(tokens[start + 2])] : [left];
  const end = start + (compares ? 3 : 1);
  const joiner = tokens[end]?.getText();
  if (joiner && !/^(and|or)$/.test(operatorIn(tokens[end])))
    throw new Error(`Expected "and" or "or" before "${joiner}".`);
  if (!compares && !TypeGuards.isPropertyAccessToken(left) && !/^(true|false)$/.test(left.getText())) {
    throw new Error(`${left.getText()} alone says nothing about the event. Compare it with something.`);
  }

  const readings = values
    .filter(TypeGuards.isPropertyAccessToken)
    .map((token) => ({ path: token.getText(), value: new Expression([token]) }));
  const [path, text] = [readings[0]?.path, values.find(TypeGuards.isQuotedToken)?.content];
  const comparison = path && text !== undefined ? { path, operator, text } : undefined;
  const clause = { test: new Expression(tokens.slice(0, end)), readings, comparison, joiner };
  return joiner ? [clause, ...clausesOf(tokens.slice(end + 1))] : [clause];
}

/** Empty for any other token. */
function operatorIn(token: Token | undefined): string {
  return token && TypeGuards.isOperatorToken(token) ? token.operator : "";
}

function valueIn(token: Token | undefined): Token {
  if (token && !operatorIn(token)) return token;
  throw new Error(`A value is missing ${token ? `before "${token.getText()}"` : "at the end"}.`);
}

function checkValue(token: Token): void {
  const text = token.getText();
  if (TypeGuards.isRangeToken(token)) throw new Error("A condition takes no ranges or parentheses.");
  if (TypeGuards.isQuotedToken(token) && !WHOLE_QUOTED.test(text))
    throw new Error(`The quote in ${text} is not closed.`);
  if (!TypeGuards.isPropertyAccessToken(token)) return;
  if (!WHOLE_PATH.test(text)) throw new Error(`Cannot read "${text}".`);
  const [root = ""] = text.split(/[.[]/);
  if (!EVENT_VARIABLES.includes(root)) {
    const nearest = closest(root, EVENT_VARIABLES);
    throw new Error(
      `An event has no "${root}". Did you mean ${nearest}, data.${root}, or the text "${text}" in quotes?`,
    );
  }
}
