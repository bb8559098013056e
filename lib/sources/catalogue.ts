import { z } from "zod";
import { KIND_NAMES, KINDS } from ".";
import { stepSchema } from "./kind";

export const sourceKindSchema = z
  .object({
    kind: z.enum(KIND_NAMES),
    label: z.string(),
    type: z.string().describe("What follows the source's name in an event's type, in Markdown."),
    id: z.string().nullable().describe("What makes a repeat a duplicate, in Markdown."),
    secret: z.string().nullable().describe("What is checked with a secret, in Markdown. Null if it takes none."),
    free_text: z.boolean().describe("Whether a source's `level` applies to its messages that state none."),
    setup: z.array(z.object({ sender: z.string(), steps: z.array(stepSchema) })),
  })
  .meta({ id: "SourceKind" });

export function describeKinds(): z.output<typeof sourceKindSchema>[] {
  return KIND_NAMES.map((kind) => {
    const { label, describes, secret, freeText, setup } = KINDS[kind];
    return {
      kind,
      label,
      type: describes.type,
      id: describes.id ?? null,
      secret: secret?.checks ?? null,
      free_text: freeText ?? false,
      setup: Object.entries(setup).map(([sender, steps]) => ({ sender, steps })),
    };
  });
}
