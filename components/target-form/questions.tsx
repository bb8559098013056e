"use client";

import { type ReactNode, useState } from "react";
import { Field } from "@/components/ui/field";
import { Input, Select } from "@/components/ui/input";
import { PasswordInput } from "@/components/ui/password-input";
import { Prose } from "@/components/ui/prose";
import { TextButton } from "@/components/ui/text-button";
import { VERBATIM } from "@/components/ui/verbatim";
import type { Answers, Preset, Question } from "@/lib/payload/formats/format";
import { inForce, isInherited, useForm } from "./form-context";
import { PlainField } from "./plain-field";
import { GroupError } from "./setting";
import { askedFields } from "./use-preset";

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
  const asks = questions && known && !wantsUrl && !(inherits && form.draft.url === undefined);

  function answer(name: string, text: string): void {
    if (!questions) return;
    const next = { ...blank, ...answers, [name]: text };
    const patch = questions.write(Object.fromEntries(Object.entries(next).map(([key, value]) => [key, value.trim()])));
    const made = asks ? patch.url : form.draft.url;
    setTyped({ answers: next, made, isWhole: Boolean(known) });
    form.set({ ...patch, url: made });
  }

  const all = Object.entries(questions?.ask ?? {});
  const isMissing = ([name, { optional, path = "url" }]: [string, Question]): boolean =>
    !optional && !answers[name]?.trim() && (form.errorAt(path) ?? form.errorAt(path.split(".")[0] ?? "")) !== undefined;
  const shown = all.filter(([, { path }]) => asks || path);
  return (
    <>
      {!asks && (
        <PlainField
          name="url"
          placeholder={preset.url_example}
          hint={inherits ? "A URL of its own gives this level a queue of its own." : <Prose text={preset.url_hint} />}
        />
      )}
      {shown.map(([name, question]) => (
        <Ask
          key={name}
          {...question}
          value={answers[name] ?? ""}
          error={isMissing([name, question]) ? "Fill this in." : question.path && form.errorAt(question.path)}
          onChange={(text) => answer(name, text)}
        />
      ))}
      {asks && !all.some(isMissing) && <GroupError error={form.errorAt("url")} />}
      {questions && known && (asks || wantsUrl) && (
        <p className="-mt-3">
          <TextButton onClick={() => setWantsUrl(!wantsUrl)}>{asks ? "Edit as a URL" : "Edit its parts"}</TextButton>
        </p>
      )}
    </>
  );
}

interface AskProps extends Question {
  value: string;
  error?: string;
  onChange(text: string): void;
}

function Ask({ label, hint, example, secret, optional, choices, value, error, onChange }: AskProps): ReactNode {
  const control = { value, onChange: ({ target }: { target: { value: string } }) => onChange(target.value) };
  const text = { ...VERBATIM, ...control, placeholder: example ?? (optional && "Optional") };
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
