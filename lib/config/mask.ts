import type { z } from "zod";
import type { Role } from "@/lib/base/roles";
import { originOf } from "@/lib/base/url";
import type { CredentialField } from "./credentials";
import {
  type Block,
  type BlockView,
  type Defaults,
  defaultsSchema,
  derivedShape,
  type Target,
  type TargetView,
  targetSchema,
} from "./fields";
import { membersOf, visibilityOf } from "./visibility";

/** Stands for a text that only admins see. */
const HIDDEN = "[hidden]";

const TARGET_SHAPE = { ...targetSchema.shape, ...derivedShape };

export function maskBlock(block: Block, role: Role): BlockView {
  const { defaults, targets } = block;
  return {
    ...block,
    ...(defaults && { defaults: maskDefaults(defaults, role) }),
    ...(targets && { targets: targets.map((target) => maskTarget(target, role)) }),
  };
}

export function maskDefaults(defaults: Defaults, role: Role): Defaults {
  return maskMembers(defaultsSchema.shape, defaults, role);
}

export function maskTarget<Full extends Target>(target: Full, role: Role): Omit<Full, CredentialField> & TargetView {
  return maskMembers(TARGET_SHAPE, target, role) as Omit<Full, CredentialField> & TargetView;
}

/** What a role may read of an object. A member that no schema declares is Tierhook's own, and nobody reads it. */
export function maskMembers(shape: Record<string, z.ZodType>, members: object, role: Role): object {
  const view: Record<string, unknown> = {};
  const marks: Record<string, true> = {};
  for (const [name, value] of Object.entries(members)) {
    const schema = shape[name];
    if (!schema || value === undefined) continue;
    const shown = maskValue(schema, value, role);
    if (shown !== undefined) view[name] = shown;
    if (visibilityOf(schema) === "secret") marks[`${name}_set`] = true;
  }
  return Object.assign(view, marks);
}

/** Null for a secret, and undefined for a value that has to be left out. */
function maskValue(schema: z.ZodType, value: unknown, role: Role): unknown {
  const visibility = visibilityOf(schema);
  if (visibility === "secret") return null;
  if (visibility === "open" || role === "admin") {
    const shape = membersOf(schema, value);
    return shape ? maskMembers(shape, value as object, role) : value;
  }
  if (visibility === "origin") return originOf(value as string);
  if (visibility === "names") return Object.fromEntries(Object.keys(value as object).map((name) => [name, HIDDEN]));
  return typeof value === "string" ? HIDDEN : undefined;
}
