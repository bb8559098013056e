import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { Code, CopyButton } from "@/components/ui/code";
import { Facts, Figure, Figures, Section } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { formatBytes, plural } from "@/lib/base/counts";
import type { Storage } from "@/lib/install/storage";

export default function BackupsAndDisk(): ReactNode {
  return (
    <Loaded resource={useApi("GET /api/storage", { live: true })}>
      {(storage) => (
        <div className="grid max-w-3xl gap-8">
          <Backups {...storage.backups} />
          <Disk {...storage} />
        </div>
      )}
    </Loaded>
  );
}

function Backups({ folder, keep, last, progress, problem }: Storage["backups"]): ReactNode {
  const facts = {
    "Last backup": last ? (
      <>
        <RelativeTime time={last.at} /> · {formatBytes(last.bytes)}
      </>
    ) : (
      "None"
    ),
    Folder: folder,
    "To come back": last && (
      <span className="flex items-start gap-1">
        <span className="min-w-0">
          Stop Tierhook, and run <Code>{last.restore}</Code>
        </span>
        <CopyButton text={last.restore} label="Copy the command" />
      </span>
    ),
  };
  const button = (
    <Button busy={progress !== null} action={() => api("POST /api/backups", { body: {} })}>
      Back up now
    </Button>
  );
  return (
    <Section
      title="Backups"
      description={
        folder && `One is made and checked each day, and before each upgrade. Tierhook keeps the last ${keep}.`
      }
      actions={folder && button}
    >
      <div className="grid gap-3">
        {!folder && (
          <Notice tone="warn" title="Automatic backups are off.">
            Set <Code>{keep === 0 ? "TIERHOOK_BACKUP_KEEP" : "TIERHOOK_BACKUP_DIR"}</Code> to switch them on.
          </Notice>
        )}
        {progress && <Notice tone="info">{progress}</Notice>}
        {problem && (
          <Notice tone="bad" title={problem.cause}>
            {problem.next_step}
          </Notice>
        )}
        <Facts className="card px-4 py-3 wrap-anywhere" facts={facts} />
        {last?.shares_disk && (
          <Notice title="The backups are on the same disk as the data.">
            If that disk fails, both are lost. Set <Code>TIERHOOK_BACKUP_DIR</Code> to a folder on another.
          </Notice>
        )}
      </div>
    </Section>
  );
}

function Disk({ bytes, disk, retention_days, audit_days }: Storage): ReactNode {
  const room = disk
    ? `${formatBytes(disk.free_bytes)} of ${formatBytes(disk.total_bytes)} are free. ` +
      (disk.reusable_bytes > 0 ? `Pruning has emptied ${formatBytes(disk.reusable_bytes)} more for new events. ` : "") +
      `The last ${formatBytes(disk.reserve_bytes)} are kept for priority events.`
    : "The data is on your own PostgreSQL server, whose disk Tierhook cannot see.";
  return (
    <Section title="On disk" description={room}>
      <Figures>
        <Figure name="Events" value={formatBytes(bytes.events)} />
        <Figure
          name="Deliveries"
          note={`kept ${plural(retention_days, "day")}`}
          value={formatBytes(bytes.deliveries)}
        />
        <Figure
          name="Audit log"
          note={`kept ${audit_days ? plural(audit_days, "day") : "for ever"}`}
          value={formatBytes(bytes.audit_log)}
        />
        <Figure name="Everything else" value={formatBytes(bytes.other)} />
      </Figures>
    </Section>
  );
}
