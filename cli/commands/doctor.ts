import type { Command } from "commander";
import { EXIT } from "../failure";
import { type OutputOptions, say, show } from "../output";
import { command } from "./options";

export function addDoctorCommand(program: Command): void {
  command(program, "doctor", "check the installation, and say how to mend what is wrong").action(
    async (options: OutputOptions) => {
      const checks = await (await import("../doctor/examine")).examine();
      const ok = checks.every((check) => check.ok);
      show(options, { ok, checks }, () => {
        for (const { name, ok, finding, fix } of checks) {
          say(`${ok ? "ok  " : "FAIL"}  ${name.padEnd(10)}${finding}`);
          if (fix) say(`${" ".repeat(16)}${fix}`);
        }
      });
      if (!ok) process.exitCode = EXIT.attention;
    },
  );
}
