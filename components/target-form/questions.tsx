"use client";

import { type ReactNode, useState } from "react";
import { TextButton } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input, PasswordInput, Select } from "@/components/ui/input";
import { Prose } from "@/components/ui/prose";
import { VERBATIM } from "@/components/ui/verbatim";
import { setsUrl } from "@/lib/config/fields";
import type { Answers, Preset, Question } from "@/lib/payload/formats/format";
import { URL_MASK } from "@/lib/payload/url-secrets";
import { inForce, isInherited, useForm } from "./form-context";
import { PlainField } from "./plain-field";
import { askedFields } from "./presets";
import { GroupError } from "./setting";

/** Where a target sends to: the preset's own questions, or else the URL. */
export function Address({ preset }: { preset: Preset }): ReactNode {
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
  const shown = all.filter(([, { path }]) => asks || path);
  return (
    <>
      {hasVariable ? (
        <PlainField
          name="url_env"
          placeholder="MY_VARIABLE"
          hint="Its name in the environment of Tierhook's processes."
        />
      ) : (
        !asks && <PlainField name="url" placeholder={preset.url_example} hint={<Prose text={urlHint} />} />
      )}
      {shown.map(([name, question]) => (
        <Ask
          key={name}
          {...question}
          value={answers[name] ?? ""}
          isStored={saved?.[name] === URL_MASK}
          error={isMissing([name, question]) ? "Fill this in." : question.path && form.errorAt(question.path)}
          onChange={(text) => answer(name, text)}
        />
      ))}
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

interface AskProps extends Question {
  value: string;
  /** Whether the saved URL holds a secret here, which an empty box then keeps. */
  isStored: boolean;
  error?: string;
  onChange(text: string): void;
}

function Ask(props: AskProps): ReactNode {
  const { label, example, secret, optional, choices, value, isStored, error, onChange } = props;
  const hint = isStored ? "It is saved. Typing here changes it." : props.hint;
  const control = {
    value: value === URL_MASK ? "" : value,
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(isStored && target.value.trim() === "" ? URL_MASK : target.value),
  };
  const text = { ...VERBATIM, ...control, placeholder: isStored ? "Saved" : (example ?? (optional && "Optional")) };
  return (
    <Field label={label} hint={hint && <Prose text={hint} />} error={error}>
      {choices ? (
        <Select {...control}>
          {Object.entries(choices).map(([choice, words]) => (
            <option key={choice} value={choice}>
              {words}
            </option>
          ))}
        </Select>
      ) : secret ? (
        // Anything else lets the browser fill in the dashboard's own password.
        <PasswordInput {...text} autoComplete="new-password" />
      ) : (
        <Input {...text} />
      )}
    </Field>
  );
}
