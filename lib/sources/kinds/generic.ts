import type { EventLevel } from "@/lib/events/wording";
import { CURL, type SourceKind } from "../kind";
import { text, usualWords } from "../values";

/** Its fourth, `info`, is what it sends when nobody chose one, and so states no level. */
const APPRISE_TYPES = new Map<unknown, EventLevel>([
  ["failure", "problem"],
  ["warning", "problem"],
  ["success", "good"],
]);

export const generic: SourceKind = {
  label: "Any program",
  describes: { type: "`?event=`, else `message`", id: "`Idempotency-Key`" },
  freeText: true,
  setup: {
    curl: [
      { text: "Send any text, form or JSON.", paste: 'curl -d "disk full" {address}' },
      {
        text: "A title, a level, a link and a type can go in the query.",
        paste: 'curl -d "sda is at 97%" "{address}?event=disk&title=Disk+full&level=urgent"',
      },
    ],
    Apprise: [{ text: "Use this URL, with jsons:// for https.", paste: "json://{host}:{port}/in/{key}" }],
    smartd: [
      {
        text: "Save this as /usr/local/bin/tierhook-smartd, and make it executable.",
        paste: `#!/bin/sh\n${CURL} -d level=problem --data-urlencode "title=$SMARTD_SUBJECT" --data-urlencode "message=$SMARTD_MESSAGE" {address}`,
      },
      {
        text: "Make this the DEVICESCAN line of /etc/smartd.conf.",
        paste: "DEVICESCAN -a -m <nomailer> -M daily -M exec /usr/local/bin/tierhook-smartd",
      },
    ],
    mdadm: [
      {
        text: "Save this as /usr/local/bin/tierhook-mdadm, and make it executable.",
        paste: [
          "#!/bin/sh",
          "case $1 in Fail*|Degraded*|DeviceDisappeared|SparesMissing) level=problem ;; *) level=info ;; esac",
          `${CURL} -d level=$level --data-urlencode "title=$1 on $2 $3" --data-urlencode message@/proc/mdstat {address}`,
        ].join("\n"),
      },
      { text: "Put this in /etc/mdadm/mdadm.conf.", paste: "PROGRAM /usr/local/bin/tierhook-mdadm" },
    ],
    systemd: [
      {
        text: "Save this as /etc/systemd/system/tierhook-failed@.service.",
        paste: `[Service]\nType=oneshot\nExecStart=/bin/sh -c 'journalctl -u "%i" -n 10 -o cat | ${CURL} -d level=problem --data-urlencode "title=%i failed on %H" --data-urlencode message@- {address}'`,
      },
      { text: "Add this to any service with systemctl edit.", paste: "[Unit]\nOnFailure=tierhook-failed@%n.service" },
    ],
    Proxmox: [
      {
        text: "In Datacenter, Notifications, add a Webhook target with the method POST and this URL.",
        paste: "{address}",
      },
      {
        text: "Give it this body.",
        paste: '{"title": "{{ escape title }}", "message": "{{ escape message }}", "severity": "{{ severity }}"}',
      },
      { text: "Add the target to a notification matcher, and press Test." },
    ],
    Synology: [
      { text: "In Control Panel, Notification, Webhooks, add a custom provider with this URL.", paste: "{address}" },
      { text: "Choose POST and application/json, and give it this body.", paste: '{"text": "@@TEXT@@"}' },
    ],
  },
  read({ query, header }, { fields }) {
    const words = query.size > 0 ? usualWords(fields, Object.fromEntries(query)) : usualWords(fields);
    return [
      {
        ...words,
        type: text(query.get("event")),
        id: header("idempotency-key"),
        level: words.level ?? APPRISE_TYPES.get(fields.type),
        about: text(fields.alert) ?? text(query.get("alert")),
      },
    ];
  },
};
