"use client";

import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import { inForce, useForm } from "./form-context";
import { usePreview } from "./use-preview";

/** The variables that the draft names or inherits, and that a running worker does not have. */
export function MissingSecrets(): ReactNode {
  const form = useForm();
  const members = CREDENTIAL_FIELDS.flatMap((field) => Object.entries(inForce(form, field) ?? {}));
  if (form.draft.url === undefined) members.push(["url_env", inForce(form, "url_env")]);
  const names = members.filter(([key, name]) => key.endsWith("_env") && name).map(([, name]) => name);
  const { data } = usePreview("POST /api/previews/variables", names.length > 0 ? { names } : null);
  return data?.missing.map(({ name, hosts }) => (
    <Notice key={name} tone="warn" title={<span className="wrap-anywhere">{name} is not set</span>}>
      The worker on {hosts.join(", ")} does not have this variable, so every request would fail. Set it there, and
      restart the worker.
    </Notice>
  ));
}
