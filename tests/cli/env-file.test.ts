import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { parseEnvFile } from "@/cli/env-file.js";

test.each([
  ["   \nA=1", "1"],
  ["A=before#after", "before#after"],
  ["A=#first # a comment, isn't it", "#first"],
  ["# A=0\n\texport A=b==  ", "b=="],
  ["A=1\nA=", ""],
  ["A='$x \\n \" # é' # note", '$x \\n " # é'],
  ['A="it\'s \\"so\\" \\\\ #"', 'it\'s "so" \\ #'],
  ["A='one\nB=two'", "one\nB=two"],
  ["A=postgresql://u:p%40@[::1]/d?x=*~", "postgresql://u:p%40@[::1]/d?x=*~"],
])("%j is read as a shell reads it", (text, value) => {
  expect(parseEnvFile(text)).toEqual({ A: value });
  expect(parseEnvFile(text.replaceAll("\n", "\r\n"))).toEqual({ A: value });
  expect(execFileSync("sh", ["-c", `${text}\nprintf %s "$A"`], { encoding: "utf8" })).toBe(value);
});

test.each(["A = 1", "A: 1", "A", "A=b c", "A=pa$word", 'A="$B"', 'A="b\\n"', "A=b&c", "A=~/b", "A='open", "A='b'c"])(
  "%j is refused with its line",
  (line) => expect(() => parseEnvFile(`B='1\n2'\n${line}\nC=3`)).toThrow(/^Line 3 of .env/),
);
