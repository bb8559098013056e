import { FileUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { ApiError, api, send } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { Box } from "@/components/target-form/box";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/code";
import { Dialog } from "@/components/ui/dialog";
import { Checkbox, Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { decodeUtf8 } from "@/lib/base/encoding";
import type { Diff } from "@/lib/config-edit/diff";
import { prepare, type QueryOf } from "@/server/api/client/calls";
import { SigningSecrets, unlessStored } from "./block-saver";
import { Cautions, Effects, Writes } from "./diff";
import { type DryRun, SaveRefusal, tryOut, useConsent } from "./refusals";

const put = (body: string, query: QueryOf<"PUT /api/config">, ifMatch?: string | null) =>
  api("PUT /api/config", { query, body, bodyType: "application/toml", ifMatch });

interface Preview extends DryRun {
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
  const consent = useConsent(preview?.dependants);
  const [secrets, setSecrets] = useState<Record<string, string>>();
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);

  async function run(step: () => Promise<void>): Promise<void> {
    setBusy(true);
    setError(undefined);
    await step().catch((thrown) => {
      setPreview(undefined);
      const stale = new Error("Someone else saved meanwhile, so nothing was imported. Look at the changes again.");
      setError(thrown instanceof ApiError && thrown.code === "stale" ? stale : thrown);
    });
    setBusy(false);
  }

  async function compare(toml: string, rename = true): Promise<void> {
    setText(toml);
    const { etag } = await send(prepare("GET /api/config"));
    const tried = await tryOut((remove_dependants) => put(toml, { dry_run: true, remove_dependants, rename }));
    setPreview({ ...tried, etag, rename, renames: rename ? tried.diff.renames : preview?.renames });
  }

  async function apply({ remove_dependants, rename, etag }: Preview): Promise<void> {
    const recover = (error: ApiError) => unlessStored(error, () => put(text, { dry_run: true }));
    const saved = await put(text, { remove_dependants, rename }, etag).catch(recover);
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
        disabled={preview ? !preview.diff.changed || consent.isWithheld : text.trim() === ""}
        onClick={() => run(() => (preview ? apply(preview) : compare(text)))}
      >
        {preview ? "Import" : "Show the changes"}
      </Button>
    </>
  );
  const description =
    "The daemon's whole `config.toml`, or an export. Only the levels that have a `webhooks` table in it are replaced.";
  return (
    <Dialog
      title="Import a configuration"
      description={<Prose text={description} />}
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
                <Checkbox checked={preview.rename} onCheckedChange={(on) => run(() => compare(text, on))} />
              </Field>
            )}
            <Cautions diff={preview.diff} />
            {consent.question}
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
              <Box rows={10} value={text} onChange={setText} />
            </Field>
          </>
        )}
      </div>
    </Dialog>
  );
}

const VIEWS = { writes: "What is written", effects: "What fires differently" };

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
      {view === "writes" ? <Writes diff={diff} /> : <Effects diff={diff} />}
    </Tabs>
  );
}
