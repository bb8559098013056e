import { Download, SearchX } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useMemo } from "react";
import { useApi } from "@/components/api/use-api";
import { SearchBox } from "@/components/lists/search-box";
import { ButtonLink } from "@/components/ui/button";
import { Code, Prose } from "@/components/ui/code";
import { SidePanel } from "@/components/ui/dialog";
import { Section } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import type { Role } from "@/lib/base/roles";
import { fieldsOf, type JsonSchema, parseOpenApi, SchemaFields } from "./json-schema";
import { ROLE_WORDS } from "./roles";

type Content = Record<string, { schema: JsonSchema }>;

interface Operation {
  operationId: string;
  tags: string[];
  summary: string;
  description?: string;
  "x-role": Role | "open";
  parameters?: { name: string; required?: boolean; description?: string; schema: JsonSchema }[];
  requestBody?: { content: Content };
  responses: Record<string, { description?: string; content?: Content }>;
}

interface OpenApi {
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
}

type Endpoint = Operation & { method: string; path: string };

export default function ApiReference(): ReactNode {
  const resource = useApi("GET /api/openapi.json");
  const description = (
    <>
      Whatever these pages do, REST can. Send a token as <Code>Authorization: Bearer …</Code>
    </>
  );
  const download = (
    <ButtonLink href="/api/openapi.json" download="openapi.json">
      <Download /> OpenAPI 3.1
    </ButtonLink>
  );
  return (
    <Section title="API reference" description={description} actions={download}>
      <Loaded resource={resource}>{() => <Endpoints text={resource.text} />}</Loaded>
    </Section>
  );
}

function Endpoints({ text }: { text: string }): ReactNode {
  const document = useMemo(() => parseOpenApi<OpenApi>(text), [text]);
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  const [openId, setOpenId] = useQueryState("operation");
  const endpoints = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
  const found = endpoints.filter(({ method, path, summary }) =>
    `${method} ${path} ${summary}`.toLowerCase().includes(search.toLowerCase()),
  );
  const open = endpoints.find(({ operationId }) => operationId === openId);
  return (
    <div className="space-y-5">
      <SearchBox label="Search routes" value={search} onChange={setSearch} />
      {found.length === 0 && <EmptyState icon={SearchX} title="No route matches" />}
      {document.tags.map(({ name }) => {
        const tagged = found.filter(({ tags }) => tags.includes(name));
        return tagged.length === 0 ? null : (
          <div key={name}>
            <h3 className="mb-2 font-medium">{name}</h3>
            <ul className="card divide-y overflow-hidden">
              {tagged.map((endpoint) => (
                <li key={endpoint.operationId}>
                  <button
                    type="button"
                    onClick={() => setOpenId(endpoint.operationId)}
                    className="grid w-full grid-cols-[3.25rem_minmax(0,1fr)] items-baseline gap-x-3 px-4 py-2 text-left -outline-offset-2 hover:bg-hover lg:grid-cols-[3.25rem_19rem_minmax(0,1fr)_auto]"
                  >
                    <code className="text-xs font-medium text-faint">{endpoint.method}</code>
                    <code className="text-xs wrap-anywhere">{endpoint.path}</code>
                    <span className="text-muted max-lg:col-start-2">
                      <Prose text={endpoint.summary} />
                    </span>
                    <span className="text-xs text-faint max-lg:hidden">{roleName(endpoint)}</span>
                  </button>
                </li>
              ))}
            </ul>
          </div>
        );
      })}
      {open && <EndpointPanel endpoint={open} onClose={() => setOpenId(null)} />}
    </div>
  );
}

function roleName({ "x-role": role }: Operation): string {
  return role === "open" ? "Anyone" : ROLE_WORDS[role].name;
}

function EndpointPanel({ endpoint, onClose }: { endpoint: Endpoint; onClose(): void }): ReactNode {
  const { method, path, summary, description, parameters = [], requestBody, responses } = endpoint;
  const parameterFields = parameters.map(({ name, required = false, description, schema }) => ({
    name,
    required,
    schema: { description, ...schema },
  }));
  return (
    <SidePanel
      title={<code className="text-base wrap-anywhere">{`${method} ${path}`}</code>}
      description={<Prose text={`${summary}. Least role: ${roleName(endpoint).toLowerCase()}.`} />}
      onClose={onClose}
    >
      {description && (
        <p className="text-muted">
          <Prose text={description} />
        </p>
      )}
      {parameters.length > 0 && (
        <Section title="Parameters">
          <SchemaFields fields={parameterFields} marksRequired />
        </Section>
      )}
      {requestBody && <Body title="Body" content={requestBody.content} isRequest />}
      {Object.entries(responses).map(([status, { description, content }]) =>
        status === "default" ? null : <Body key={status} title={`${status} ${description}`} content={content} />,
      )}
      <p className="text-muted">
        <Prose text="A refusal is an RFC 9457 problem with a stable `code` and a `detail` in words. A 422 also lists `errors`, each with its `path`." />
      </p>
    </SidePanel>
  );
}

function Body({ title, content = {}, isRequest }: { title: string; content?: Content; isRequest?: true }): ReactNode {
  const [mediaType = "No body.", body] = Object.entries(content)[0] ?? [];
  const fields = body ? fieldsOf(body.schema) : [];
  return (
    <Section title={title} description={mediaType}>
      {fields.length > 0 && <SchemaFields fields={fields} marksRequired={isRequest} />}
    </Section>
  );
}
