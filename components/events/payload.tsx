import { type ReactNode, useMemo, useState } from "react";
import { JsonBlock } from "@/components/ui/code";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/layout";
import { jsonFields } from "@/components/ui/show-json";
import { Segmented } from "@/components/ui/tabs";
import { formatCount } from "@/lib/base/counts";
import { memberTexts } from "@/lib/events/json-text";

const MOST_FIELDS = 200;
const MOST_ITEMS = 20;
const MOST_CHARACTERS = 2000;
const VIEWS = [
  { value: "fields", label: "Fields" },
  { value: "json", label: "JSON" },
];

/** An event's data, source and scope, cut from the answer's text: parsing loses large integers and the order of keys. */
export function StoredParts({ answer }: { answer: string }): ReactNode {
  const { source, scope, data = "{}" } = useMemo(() => memberTexts(answer), [answer]);
  const [view, setView] = useState("fields");
  const views = <Segmented label="Show the data as" options={VIEWS} value={view} onChange={setView} />;
  return (
    <div className="space-y-2">
      <Section title="Data" actions={views}>
        {view === "json" ? <JsonBlock label="data" text={data} /> : <FieldList text={data} />}
      </Section>
      <Disclosure title="Source and scope, as sent">
        <FieldList text={`{"source":${source},"scope":${scope}}`} />
      </Disclosure>
    </div>
  );
}

/** A JSON text as names and values. */
function FieldList({ text }: { text: string }): ReactNode {
  const fields = useMemo(() => jsonFields(text), [text]);
  if (fields.length === 0) return <p className="text-muted">The event has none.</p>;
  return (
    <>
      <dl className="divide-y rounded-lg border">
        {fields.slice(0, MOST_FIELDS).map(({ path, values }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a key can occur twice in JSON, and the list never changes
          <div key={index} className="grid grid-cols-[2fr_3fr] gap-x-4 px-3 py-1.5 wrap-anywhere">
            <dt className="font-mono text-xs/5 text-muted">{path || "value"}</dt>
            <dd className="whitespace-pre-wrap">
              {values.slice(0, MOST_ITEMS).map(shorten).join("\n")}
              {values.length === 0 && <span className="text-faint">none</span>}
              {values.length > MOST_ITEMS && <More count={values.length - MOST_ITEMS} />}
            </dd>
          </div>
        ))}
      </dl>
      {fields.length > MOST_FIELDS && <More count={fields.length - MOST_FIELDS} />}
    </>
  );
}

function shorten(value: string): string {
  return value.length > MOST_CHARACTERS ? `${value.slice(0, MOST_CHARACTERS)}…` : value;
}

function More({ count }: { count: number }): ReactNode {
  return <span className="block text-faint">and {formatCount(count)} more</span>;
}
