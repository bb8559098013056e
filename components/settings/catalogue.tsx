import { Plus, SearchX } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useCatalogue } from "@/components/api/use-api";
import { usePanel } from "@/components/lists/panel";
import { SearchBox } from "@/components/lists/search-box";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code";
import { ActionDialog, SidePanel } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { TextField, VERBATIM } from "@/components/ui/field";
import { withQuery } from "@/components/ui/href";
import { Section } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Row, RowButton, Table, Td } from "@/components/ui/table";
import type { EventTypeView } from "@/lib/config-edit/event-types";
import type { BodyOf } from "@/server/api/client/calls";
import { fieldsOf, SchemaFields } from "./json-schema";

export default function Catalogue(): ReactNode {
  const types = useCatalogue();
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  const [openType, open] = usePanel("type");
  const opened = types.data?.items.find(({ type }) => type === openType);
  const add = (
    <Button needs="admin" icon={Plus} variant="primary" dialog={<AddType />}>
      Add a type
    </Button>
  );
  return (
    <Section
      title="Event catalogue"
      description="The types that a target can name. A new type joins with its first event."
      actions={add}
    >
      <div className="mb-3 flex">
        <SearchBox label="Search types" value={search} onChange={setSearch} />
      </div>
      <Loaded resource={types}>
        {({ items }) => {
          const found = items.filter(({ type, description }) =>
            `${type} ${description}`.toLowerCase().includes(search.toLowerCase()),
          );
          if (found.length === 0) return <EmptyState icon={SearchX} title="No type matches" />;
          return (
            <Table label="Event types">
              {found.map((entry) => (
                <Row key={entry.type} className="max-md:gap-y-0.5">
                  <Td head="Type" className="max-md:flex-1">
                    <RowButton onClick={() => open(entry.type)}>{entry.type}</RowButton>
                  </Td>
                  <Td head="When it is sent" wide className="text-muted wrap-anywhere max-md:order-2">
                    {entry.description}
                  </Td>
                  <Td head="Kind">{kindOf(entry) && <Badge>{kindOf(entry)?.name}</Badge>}</Td>
                </Row>
              ))}
            </Table>
          );
        }}
      </Loaded>
      {opened && <TypePanel entry={opened} onClose={() => open(null)} />}
    </Section>
  );
}

function kindOf({ own, priority, high_volume, origin }: EventTypeView): { name: string; means: string } | undefined {
  if (own) return { name: "Tierhook's own", means: "It goes only to targets that name it." };
  if (priority) return { name: "Priority", means: "It passes a target's backlog." };
  if (high_volume) return { name: "High volume", means: "A new target does not get it unless you tick it." };
  if (origin === "seen") return { name: "Discovered", means: "A producer sent it." };
  return origin === "added" ? { name: "Added", means: "An admin added it." } : undefined;
}

function TypePanel({ entry, onClose }: { entry: EventTypeView; onClose(): void }): ReactNode {
  const { type, description, schema, example, example_scope } = entry;
  const fields = fieldsOf(schema);
  const remove = (
    <ActionDialog
      danger
      title={`Remove ${type}?`}
      description="Its events and deliveries stay. If a producer sends it again, it comes back."
      action="Remove type"
      onSubmit={() => api("DELETE /api/event-types/{type}", { params: { type } }).then(onClose)}
      onSaved={() => toast.success(`Removed ${type}`)}
    />
  );
  const footer = (
    <>
      {entry.origin !== "catalogue" && (
        <Button needs="admin" className="mr-auto" dialog={remove}>
          Remove
        </Button>
      )}
      <ButtonLink href={withQuery("/events", { event: type })}>Recent events</ButtonLink>
      <ButtonLink href={withQuery("/resolver", { event: type })}>Who gets it</ButtonLink>
    </>
  );
  return (
    <SidePanel
      title={type}
      description={[description, kindOf(entry)?.means].join(" ").trim()}
      footer={footer}
      onClose={onClose}
    >
      <Section title="Data" description={fields.length === 0 && "No particular fields."}>
        {fields.length > 0 && <SchemaFields fields={fields} />}
      </Section>
      <Section title="Example">
        <CodeBlock
          label="example event"
          code={JSON.stringify({ event: type, scope: example_scope, data: example }, null, 2)}
        />
      </Section>
      <Disclosure title="JSON Schema" className="border-y">
        <CodeBlock label="JSON Schema" code={JSON.stringify(schema, null, 2)} />
      </Disclosure>
    </SidePanel>
  );
}

function AddType(): ReactNode {
  async function add(body: BodyOf<"POST /api/event-types">): Promise<void> {
    const { type } = await api("POST /api/event-types", { body });
    toast.success(`Targets can name ${type} now`);
  }
  return (
    <ActionDialog
      title="Add an event type"
      description="So that a target can name it before its first event."
      action="Add type"
      onSubmit={add}
    >
      <TextField label="Type" name="type" placeholder="order.created" {...VERBATIM} required />
      <TextField label="Description" name="description" placeholder="Optional" />
    </ActionDialog>
  );
}
