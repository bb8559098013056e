import type { z } from "zod";
import type { Role } from "@/lib/base/roles";
import { originOf } from "@/lib/base/url";
import type { Scope } from "@/lib/events/scope";
import { maskUrl } from "@/lib/payload/url-secrets";
import type { Configuration } from "./configuration";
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
import { resolutionOf } from "./resolve";
import { membersOf, visibilityOf } from "./visibility";

/** Stands for a text that only admins see. */
const HIDDEN = "[hidden]";

const TARGET_SHAPE = { ...targetSchema.shape, ...derivedShape };

/** The format that a target has at a scope, which says what is secret in its URL. */
export function formatAt(configuration: Configuration, scope: Scope, name: string): string | undefined {
  return resolutionOf(configuration, scope).outcomes.get(name)?.target.format;
}

export function maskBlockAt(configuration: Configuration, scope: Scope, role: Role): BlockView {
  return maskBlock(configuration.blocks.get(scope) ?? {}, role, (name) => formatAt(configuration, scope, name));
}

export function maskBlock(block: Block, role: Role, formatOf?: (name: string) => string | undefined): BlockView {
  const { defaults, targets } = block;
  return {
    ...block,
    ...(defaults && { defaults: maskDefaults(defaults, role) }),
    ...(targets && { targets: targets.map((target) => maskTarget(target, role, formatOf?.(target.name))) }),
  };
}

export function maskDefaults(defaults: Defaults, role: Role): Defaults {
  return maskMembers(defaultsSchema.shape, defaults, role);
}

export function maskTarget<Full extends Target>(
  target: Full,
  role: Role,
  format: string | undefined = target.format,
): Omit<Full, CredentialField> & TargetView {
  const url = target.url && (target.url_env ? originOf(target.url) : maskUrl(target.url, format));
  return maskMembers(TARGET_SHAPE, { ...target, url }, role) as Omit<Full, CredentialField> & TargetView;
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
