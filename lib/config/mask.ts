import type { Role } from "@/lib/base/roles";
import { originOf } from "@/lib/base/url";
import { CREDENTIAL_FIELDS, type CredentialField, secretNameOf } from "./credentials";
import type { Block, BlockView, Target, TargetView } from "./fields";

/** Stands for a value that only admins see. */
const HIDDEN = "[hidden]";

export function maskBlock(block: Block, role: Role): BlockView {
  return block.targets ? { ...block, targets: block.targets.map((target) => maskTarget(target, role)) } : block;
}

/** Nobody reads a secret back. Only admins read what often holds one: URLs, header values, templates and claims. */
export function maskTarget<Full extends Target>(target: Full, role: Role): Omit<Full, CredentialField> & TargetView {
  const view: Record<string, unknown> = { ...target };
  for (const field of CREDENTIAL_FIELDS) if (target[field]) view[field] = maskCredential(field, target[field], role);
  if (role !== "admin") {
    if (target.url) view.url = originOf(target.url);
    if (target.headers) view.headers = namesOnly(target.headers);
    if (target.template) view.template = HIDDEN;
  }
  return view as Omit<Full, CredentialField> & TargetView;
}

function maskCredential(field: CredentialField, credential: Record<string, unknown>, role: Role): object {
  const { previous: _previous, in_file: _inFile, ...view } = credential;
  const name = secretNameOf(field, credential);
  if (name && view[name] !== undefined) Object.assign(view, { [name]: null, [`${name}_set`]: true });
  if (role === "admin") return view;
  if (view.token_url) view.token_url = originOf(view.token_url as string);
  if (view.extra_claims) view.extra_claims = namesOnly(view.extra_claims);
  return view;
}

function namesOnly(table: object): Record<string, string> {
  return Object.fromEntries(Object.keys(table).map((name) => [name, HIDDEN]));
}
