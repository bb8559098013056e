import { type ReactNode, useState } from "react";
import { TextButton } from "@/components/ui/button";
import { Field, Select } from "@/components/ui/field";
import { Segmented } from "@/components/ui/tabs";
import { type FieldName, setsUrl } from "@/lib/config/fields";
import { FORMATS, PRESETS } from "@/lib/payload/formats";
import type { Answers, Preset, Question } from "@/lib/payload/formats/format";
import { URL_MASK } from "@/lib/payload/url-secrets";
import { Box } from "./box";
import { FieldControl } from "./folds";
import { inForce, isInherited, unlessDefault, useForm } from "./form";
import { PlainField } from "./plain-field";
import { type Audience, askedFields, audienceOf, type Service, type Shelves, switched, USUAL_FORMAT } from "./presets";
import { GroupError, Setting } from "./setting";

const AUDIENCES = { person: "Tell a person", program: "Send to a program" };

interface Props {
  service: Service;
  onChoose(label: string): void;
}

/** Who gets it, through which service, and at which address. */
export function Destination({ service, onChoose }: Props): ReactNode {
  const form = useForm();
  const { draft } = form;
  const audience = audienceOf(service.format);
  const [shelves, setShelves] = useState<Shelves>({});
  const [lastFor, setLastFor] = useState<Partial<Record<Audience, Service>>>({});

  function choose(next: Service | undefined): void {
    if (!next) return;
    // A template that is inherited needs none to start from.
    const to = form.inherited && form.baseOf("template").value ? { ...next, template: undefined } : next;
    const { patch, shelves: after } = switched(draft, shelves, service, to);
    // A URL that this level overrides stays overridden.
    if (form.inherited && "url" in patch && draft.url !== undefined) patch.url ??= "";
    setShelves(after);
    setLastFor({ ...lastFor, [audience]: service });
    onChoose(next.label);
    form.set({ ...patch, format: unlessDefault(form, "format", next.format) });
  }

  const chooseService = (chosen: string) => choose(PRESETS.find(({ label }) => label === chosen));
  const chooseAudience = (chosen: Audience) =>
    choose(lastFor[chosen] ?? PRESETS.find(({ format }) => format === USUAL_FORMAT[chosen]));
  const offered = PRESETS.filter(({ format }) => audienceOf(format) === audience).map(({ label }) => label);
  const usesTemplate = FORMATS[service.format].sends === "template";
  return (
    <>
      <Setting name="format" label="What is it for?" layout="group">
        <Segmented label="What is it for?" value={audience} options={AUDIENCES} onChange={chooseAudience} />
        <Field label="Service" hint={service.description} error={form.errorAt("format")} className="mt-3.5">
          <Select options={offered} value={service.label} onValueChange={chooseService} />
        </Field>
      </Setting>
      <Address key={service.label} preset={service} />
      {Object.keys(service.shows ?? {}).map((name) => (
        <FieldControl key={name} name={name as FieldName} />
      ))}
      {(usesTemplate || draft.template !== undefined || draft.content_type !== undefined) && (
        <>
          <PlainField name="template" rows={8} placeholder="" />
          <PlainField name="content_type" placeholder="application/json" />
        </>
      )}
    </>
  );
}

/** Where a target sends to: the preset's own questions, or else the URL. */
function Address({ preset }: { preset: Preset }): ReactNode {
  const form = useForm();
  const { questions } = preset;
  const fields = Object.fromEntries(askedFields(preset).map((field) => [field, inForce(form, field)]));
  const url = String(inForce(form, "url") ?? "");
  // Half an answer may not be readable from the URL, so what was typed is kept until something else changes the fields.
  const [typed, setTyped] = useState<{ answers: Answers; made: unknown; isWhole: boolean }>();
  const [wantsUrl, setWantsUrl] = useState(false);
  const blank = Object.fromEntries(
    Object.entries(questions?.ask ?? {}).map(([name, { choices = {} }]) => [name, Object.keys(choices)[0] ?? ""]),
  );
  const read = url === "" || form.draft.url === "" ? blank : questions?.read({ ...fields, url });
  const kept = typed?.made === form.draft.url ? typed : undefined;
  const known = kept?.isWhole ? kept.answers : read;
  // Questions about other fields than the URL are asked whatever the URL is.
  const answers = kept?.answers ?? known ?? questions?.read({ ...fields, url: preset.url_example }) ?? blank;
  const inherits = isInherited(form, "url");
  const hasVariable =
    form.draft.url === undefined && (form.draft.url_env ?? form.baseOf("url_env").value) !== undefined;
  const isEditable = !inherits || setsUrl(form.draft);
  const asks = questions && known && !wantsUrl && !hasVariable && isEditable;

  function answer(name: string, text: string): void {
    if (!questions) return;
    const next = { ...blank, ...answers, [name]: text };
    const patch = questions.write(Object.fromEntries(Object.entries(next).map(([key, value]) => [key, value.trim()])));
    const made = asks ? patch.url : form.draft.url;
    setTyped({ answers: next, made, isWhole: Boolean(known) });
    form.set({ ...patch, url: made });
  }

  const typeUrl = { url: form.original.url ?? "", url_env: undefined };
  const nameVariable = { url: undefined, url_env: form.original.url_env ?? "" };
  const urlHint = [
    inherits ? "A URL of its own gives this level a queue of its own." : preset.url_hint,
    url.includes(URL_MASK) ? `${URL_MASK} stands for a stored secret. Leave it there to keep that.` : "",
  ].join(" ");
  const saved = questions?.read({ ...fields, url: String(form.original.url ?? form.baseOf("url").value) });
  const all = Object.entries(questions?.ask ?? {});
  const isMissing = ([name, { optional, path = "url" }]: [string, Question]): boolean =>
    !optional && !answers[name]?.trim() && (form.errorAt(path) ?? form.errorAt(path.split(".")[0] ?? "")) !== undefined;

  function ask([name, question]: [string, Question]): ReactNode {
    const { label, example, secret, optional, choices, path } = question;
    // Where the saved URL holds a secret, an empty box keeps it.
    const isStored = saved?.[name] === URL_MASK;
    const hint = isStored ? "It is saved. Typing here changes it." : question.hint;
    const error = isMissing([name, question]) ? "Fill this in." : path && form.errorAt(path);
    return (
      <Field key={name} label={label} hint={hint} error={error}>
        <Box
          choices={choices}
          secret={secret}
          placeholder={isStored ? "Saved" : (example ?? (optional && "Optional"))}
          value={answers[name] === URL_MASK ? "" : (answers[name] ?? "")}
          onChange={(text) => answer(name, isStored && text.trim() === "" ? URL_MASK : text)}
        />
      </Field>
    );
  }

  return (
    <>
      {hasVariable ? (
        <PlainField name="url_env" placeholder="MY_VARIABLE" />
      ) : (
        !asks && <PlainField name="url" inputMode="url" placeholder={preset.url_example} hint={urlHint} />
      )}
      {all.filter(([, { path }]) => asks || path).map(ask)}
      {asks && !all.some(isMissing) && <GroupError error={form.errorAt("url")} />}
      {isEditable && (
        <p className="-mt-3 flex gap-4">
          {questions && known && !hasVariable && (
            <TextButton onClick={() => setWantsUrl(!wantsUrl)}>{asks ? "Edit as a URL" : "Edit its parts"}</TextButton>
          )}
          {!asks && (
            <TextButton onClick={() => form.set(hasVariable ? typeUrl : nameVariable)}>
              {hasVariable ? "Type the URL" : "Read it from a variable"}
            </TextButton>
          )}
        </p>
      )}
    </>
  );
}
