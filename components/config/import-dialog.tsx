import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ApiError, api, send } from "@/components/api/client";
import { useAction } from "@/components/api/use-api";
import { Box } from "@/components/target-form/box";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/code";
import { Dialog } from "@/components/ui/dialog";
import { CheckField, Field, TextField } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { decodeUtf8 } from "@/lib/base/encoding";
import type { Diff } from "@/lib/config-edit/diff";
import { prepare, type QueryOf } from "@/server/api/client/calls";
import { Effects, Writes } from "./diff";
import { type DryRun, Review, SaveRefusal, tryOut } from "./review";
import { showSigningSecrets, unlessStored } from "./save-block";

const put = (body: string, query: QueryOf<"PUT /api/config">, ifMatch?: string | null) =>
  api("PUT /api/config", { query, body, bodyType: "application/toml", ifMatch });

interface Preview extends DryRun {
  /** Of the configuration that the diff was made against. */
  etag: string | null;
  /** Those that the file seems to make, and whether the user takes them as that. */
  renames: Diff["renames"];
  rename: boolean;
}

const ABOUT =
  "The daemon's whole `config.toml`, or an export. Only the levels that have a `webhooks` table in it are replaced.";
const LOOK = { title: "Import a configuration", description: <Prose text={ABOUT} />, className: "max-w-2xl" };

/** First the file, then what it would change. */
export function ImportDialog({ onClose }: { onClose(): void }): ReactNode {
  const [text, setText] = useState("");
  const [outcome, setOutcome] = useState<Preview | Error>();

  async function compare(source: string | File, rename: boolean, declined?: Diff["renames"]): Promise<Preview> {
    const toml = source instanceof File ? decodeUtf8(new Uint8Array(await source.arrayBuffer()), "The file") : source;
    setText(toml);
    const { etag } = await send(prepare("GET /api/config"));
    const tried = await tryOut((remove_dependants) => put(toml, { dry_run: true, remove_dependants, rename }));
    return { ...tried, etag, rename, renames: rename ? tried.diff.renames : declined };
  }
  const show = useAction((preview: Promise<Preview>) => preview.then(setOutcome, setOutcome));

  async function apply({ remove_dependants, rename, etag }: Preview): Promise<void> {
    const recover = (error: ApiError) =>
      unlessStored(error, () => put(text, { dry_run: true })).catch((refusal) => {
        // Back to the file, since what is shown may no longer be what it would change.
        setOutcome(refusal);
        throw refusal;
      });
    const saved = await put(text, { remove_dependants, rename }, etag).catch(recover);
    toast.success("Imported the configuration");
    showSigningSecrets(saved?.signing_secrets);
  }

  if (outcome && !(outcome instanceof Error)) {
    const { diff, renames, rename } = outcome;
    const back = () => setOutcome(undefined);
    return (
      <Review
        {...LOOK}
        tried={outcome}
        action="Import"
        disabled={show.busy}
        onSubmit={() => apply(outcome)}
        onSaved={onClose}
        onClose={back}
      >
        {renames && (
          <CheckField
            label={`Rename ${renames.map(({ from, to }) => `${from} to ${to}`).join(", ")}`}
            hint="The URL is the same. A renamed target keeps its secrets, backlog, dead letters and history."
            className="card px-3 py-2.5"
            checked={rename}
            onCheckedChange={(on) => show.run(compare(text, on, renames))}
          />
        )}
        <Changes diff={diff} />
      </Review>
    );
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" busy={show.busy} disabled={!text.trim()} onClick={() => show.run(compare(text, true))}>
        Show the changes
      </Button>
    </>
  );
  return (
    <Dialog {...LOOK} footer={footer} onClose={onClose}>
      <div className="space-y-4">
        {outcome && <SaveRefusal error={outcome} />}
        <TextField
          label="File"
          type="file"
          className="py-1.25 file:mr-3 file:font-medium"
          onChange={({ target }) => {
            if (target.files?.[0]) show.run(compare(target.files[0], true));
            // Cleared, so that choosing the same file again after mending it fires this event again.
            target.value = "";
          }}
        />
        <Field label="Or paste the TOML">
          <Box rows={10} value={text} onChange={setText} />
        </Field>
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
