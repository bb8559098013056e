// Liquid stops reading at what it does not understand, and takes any name for nil. A condition that is
// wrong would then pass or block every event in silence, so its grammar is checked here.
import { closest } from "fastest-levenshtein";
import { Expression, type Token, Tokenizer, TypeGuards } from "liquidjs";
import { readNumber } from "./values";
import { EVENT_VARIABLES } from "./variables";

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
  checkOrder(tokens);
  for (const token of tokens) checkValue(token);
  for (const token of tokens.filter(TypeGuards.isNumberToken)) {
    Object.assign(token, {
      content: /^-?\d{16,}$/.test(token.getText()) ? readNumber(token.getText()) : token.content,
    });
  }
  return clausesOf(tokens);
}

function clausesOf(tokens: Token[]): Clause[] {
  const end = tokens.findIndex((token) => TypeGuards.isOperatorToken(token) && /^(and|or)$/.test(token.operator));
  const own = end < 0 ? tokens : tokens.slice(0, end);
  const readings = own
    .filter(TypeGuards.isPropertyAccessToken)
    .map((token) => ({ path: token.getText(), value: new Expression([token]) }));
  const [path, text] = [readings[0]?.path, own.find(TypeGuards.isQuotedToken)?.content];
  const operator = own.findLast(TypeGuards.isOperatorToken)?.operator;
  const comparison = path && operator && text !== undefined ? { path, operator, text } : undefined;
  const clause = { test: new Expression(own), readings, comparison, joiner: tokens[end]?.getText() };
  return end < 0 ? [clause] : [clause, ...clausesOf(tokens.slice(end + 1))];
}

/** A condition is clauses joined by `and` or `or`. A clause is `[not] value [comparison value]`. */
function checkOrder(tokens: Token[]): void {
  let at = 0;
  const operator = (): string | undefined => {
    const token = tokens[at];
    return token && TypeGuards.isOperatorToken(token) ? token.operator : undefined;
  };
  const value = (): Token => {
    const token = tokens[at];
    if (!token || operator())
      throw new Error(`A value is missing ${token ? `before "${token.getText()}"` : "at the end"}.`);
    at++;
    return token;
  };
  const joins = (): boolean => operator() === "and" || operator() === "or";

  for (; ; at++) {
    if (operator() === "not") at++;
    const left = value();
    const compares = operator() !== undefined && operator() !== "not" && !joins();
    if (compares) {
      at++;
      value();
    }
    if (at < tokens.length && !joins()) throw new Error(`Expected "and" or "or" before "${tokens[at]?.getText()}".`);
    if (!compares && !TypeGuards.isPropertyAccessToken(left) && !/^(true|false)$/.test(left.getText())) {
      throw new Error(`${left.getText()} alone says nothing about the event. Compare it with something.`);
    }
    if (at === tokens.length) return;
  }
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
