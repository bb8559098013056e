import { FlaskConical } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useAction } from "@/components/api/use-api";
import { TestOutcome } from "@/components/config/test-send";
import { Button } from "@/components/ui/button";
import type { TargetView } from "@/lib/config/fields";
import type { TestResult } from "@/lib/controls/test-send";
import { useForm } from "./form";

interface Props {
  /** Throws while the draft cannot be tested, as when the user has yet to say whether a new host gets the credentials. */
  entry(): TargetView;
  sendsCredentials: boolean;
}

/** Sends a test to the target as it is typed. The outcome shows until the next edit. */
export function DraftTest({ entry, sendsCredentials }: Props): ReactNode {
  const form = useForm();
  const [tested, setTested] = useState<{ typed: string; result?: TestResult; hasNoSecretYet?: boolean }>();
  const typed = JSON.stringify(form.draft);
  const last = tested?.typed === typed ? tested : undefined;
  // The server also knows of hosts that the form does not ask about, such as that of an OAuth2 token.
  const isAsked = last && form.refusal?.error?.message.includes("send_credentials");

  const test = useAction(async (send_credentials: boolean) => {
    setTested({ typed });
    await form.attempt("", async () => {
      const target = entry();
      const { secret, secret_env, secret_set } = target.signature ?? {};
      const body = { scope: form.level.scope, target, send_credentials };
      const result = await api("POST /api/webhooks/test", { body });
      setTested({ typed, result, hasNoSecretYet: Boolean(target.signature) && !(secret || secret_env || secret_set) });
    });
  });

  return (
    <>
      {last?.result && !form.refusal && (
        <TestOutcome result={last.result} className="basis-full">
          {last.hasNoSecretYet &&
            last.result.category === "http_400" &&
            "If the receiver checks signatures, save first: the signing secret is made then."}
        </TestOutcome>
      )}
      {isAsked && <Button onClick={() => test.run(true)}>Confirm and test</Button>}
      <Button className="mr-auto" busy={test.busy} onClick={() => test.run(sendsCredentials)}>
        <FlaskConical /> Test
      </Button>
    </>
  );
}
