"use client";

import { FileUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { ApiError, api, send } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { Code } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Tabs } from "@/components/ui/tabs";
import { Checkbox } from "@/components/ui/toggles";
import { decodeUtf8 } from "@/lib/base/utf8";
import type { Diff } from "@/lib/config-edit/diff";
import type { Dependant } from "@/lib/config-edit/review";
import { prepare, type QueryOf } from "@/server/api/client/calls";
import { Dependants, tryOut, unlessStored } from "./dependants";
import { Cautions, Effects, RecordWrites, Writes } from "./diff";
import { SaveRefusal } from "./save-refusal";
import { SigningSecrets } from "./signing-secrets";

const put = (body: string, query: QueryOf<"PUT /api/config">, ifMatch?: string | null) =>
  api("PUT /api/config", { query, body, bodyType: "application/toml", ifMatch });

interface Preview {
  diff: Diff;
  dependants: Dependant[];
  /** Of the configuration that the diff was made against. */
  etag: string | null;
  /** Those that the file seems to make, and whether the user takes them as that. */
  renames: Diff["renames"];
  rename: boolean;
}

export function ImportDialog({ onClose }: { onClose(): void }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [preview, setPreview] = useState<Preview>();
  const [agreed, setAgreed] = useState(false);
  const [secrets, setSecrets] = useState<Record<string, string>>();
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);

  async function run(step: () => Promise<void>): Promise<void> {
    setBusy(true);
    setError(undefined);
    await step().catch((thrown) => {
      setPreview(undefined);
      const isStale = thrown instanceof ApiError && thrown.code === "stale";
      setError(
        isStale
          ? new Error("Someone else saved meanwhile, so nothing was imported. Look at the changes again.")
          : thrown,
      );
    });
    setBusy(false);
  }

  async function compare(toml: string, rename = true): Promise<void> {
    setText(toml);
    const { etag } = await send(prepare("GET /api/config"));
    const { result: diff, dependants } = await tryOut((remove_dependants) =>
      put(toml, { dry_run: true, remove_dependants, rename }),
    );
    setAgreed(dependants.length === 0);
    setPreview({ diff, dependants, etag, rename, renames: rename ? diff.renames : preview?.renames });
  }

  async function apply({ dependants, etag, rename }: Preview): Promise<void> {
    const query = { remove_dependants: dependants.length > 0 || undefined, rename };
    const saved = await put(text, query, etag).catch((error) =>
      unlessStored(error, () => put(text, { dry_run: true })),
    );
    await refreshAll();
    toast.success("Imported the configuration");
    if (saved?.signing_secrets) setSecrets(saved.signing_secrets);
    else onClose();
  }

  if (secrets) return <SigningSecrets secrets={secrets} onClose={onClose} />;
  const footer = (
    <>
      <Button onClick={preview ? () => setPreview(undefined) : onClose}>{preview ? "Back" : "Cancel"}</Button>
      <Button
        variant="primary"
        busy={busy}
        disabled={preview ? !preview.diff.changed || !agreed : text.trim() === ""}
        onClick={() => run(() => (preview ? apply(preview) : compare(text)))}
      >
        {preview ? "Import" : "Show the changes"}
      </Button>
    </>
  );
  const description = (
    <>
      The daemon's whole <Code>config.toml</Code>, or an export. Only the levels that have a <Code>webhooks</Code> table
      in it are replaced.
    </>
  );
  return (
    <Dialog
      title="Import a configuration"
      description={description}
      footer={footer}
      onClose={onClose}
      className="max-w-2xl"
    >
      <div className="space-y-4">
        {error && <SaveRefusal error={error} />}
        {preview ? (
          <>
            {preview.renames && (
              <Field
                inline
                label={`Rename ${preview.renames.map(({ from, to }) => `${from} to ${to}`).join(", ")}`}
                hint="The URL is the same. A renamed target keeps its secrets, backlog, dead letters and history."
                className="card px-3 py-2.5 wrap-anywhere"
              >
                <Checkbox checked={preview.rename} onCheckedChange={(on) => run(() => compare(text, on === true))} />
              </Field>
            )}
            <Cautions diff={preview.diff} />
            {preview.dependants.length > 0 && (
              <Dependants dependants={preview.dependants} agreed={agreed} onAgree={setAgreed} />
            )}
            <Changes diff={preview.diff} />
          </>
        ) : (
          <>
            <Button onClick={() => picker.current?.click()}>
              <FileUp /> Choose a file
            </Button>
            <input
              ref={picker}
              hidden
              type="file"
              onChange={({ target }) => {
                const file = target.files?.[0];
                if (file) run(async () => compare(decodeUtf8(new Uint8Array(await file.arrayBuffer()), "The file")));
                // Cleared, so that choosing the same file again after mending it fires this event again.
                target.value = "";
              }}
            />
            <Field label="Or paste the TOML">
              <Textarea
                rows={10}
                spellCheck={false}
                className="font-mono text-xs/5"
                value={text}
                onChange={({ target }) => setText(target.value)}
              />
            </Field>
          </>
        )}
      </div>
    </Dialog>
  );
}

const VIEWS = [
  { value: "writes", label: "What is written" },
  { value: "effects", label: "What fires differently" },
];

function Changes({ diff }: { diff: Diff }): ReactNode {
  const [view, setView] = useState("writes");
  if (!diff.changed) {
    return (
      <Notice title="Nothing to import">
        It would change nothing. A level with no webhooks table in the file stays as it is.
      </Notice>
    );
  }
  return (
    <Tabs label="Changes" value={view} onChange={setView} options={VIEWS}>
      {view === "writes" ? <Writes levels={diff.levels} /> : <Effects diff={diff} />}
      {view === "writes" && <RecordWrites diff={diff} />}
      {view === "writes" && diff.event_types.length > 0 && (
        <p className="mt-3 text-muted wrap-anywhere">New event types: {diff.event_types.join(", ")}.</p>
      )}
    </Tabs>
  );
}
