export interface Check {
  name: "settings" | "disk" | "database" | "key" | "server" | "workers" | "secrets" | "config";
  ok: boolean;
  finding: string;
  /** How to mend it. */
  fix?: string;
}

export function passed(name: Check["name"], finding: string): Check {
  return { name, ok: true, finding };
}

export function failed(name: Check["name"], finding: string, fix: string): Check {
  return { name, ok: false, finding, fix };
}

/** A refusal says what is wrong in its first sentence, and may go on to say what to do. */
export function refused(name: Check["name"], reason: string, otherwise: string): Check {
  const [finding = reason, ...advice] = reason.split(/(?<=\.) (?=[A-Z])/);
  return failed(name, finding.replaceAll("\n", " "), advice.join(" ") || otherwise);
}
